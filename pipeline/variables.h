#pragma once

#include "ir/program.h"

namespace ravel::pipeline {

enum class VariableId : uint32_t {};

/// The variables that a person would have written, where a function in SSA form has block parameters.
///
/// A parameter shares its variable with each argument whose life does not overlap that of the variable's other values.
/// So a variable that is assigned on some paths, and read long after, is one variable again. Code that uses them must:
///
/// - assign a value that has a variable where that value is defined;
/// - on each edge, and only once it is taken, copy all at once the arguments that are not in their parameters'
///   variables.
///
/// Then each variable holds its value wherever that value is used.
struct Variables {
  /// Each value's variable. Every parameter has one, and so has each argument that shares its parameter's.
  IndexVector<ir::ValueId, std::optional<VariableId>> of;
  IndexVector<VariableId, ir::Type> types;
};

Variables find_variables(const ir::Function& function);

} // namespace ravel::pipeline
