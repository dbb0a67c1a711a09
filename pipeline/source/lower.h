#pragma once

#include "pipeline/source/flow.h"
#include "pipeline/source/surroundings.h"

namespace ravel::source {

/// A function that has been written, as its callers know it.
struct Helper {
  std::string name;
  Needs needs;
};

struct Context {
  Dialect& dialect;
  Surroundings& surroundings;
  const IndexVector<ir::FunctionId, Helper>& helpers;
  /// Whether this is the entry function, which adds its result to the trace. A helper returns its first result, and has
  /// out-parameters for the rest.
  bool is_entry;
};

/// The name of the out-parameter for a result after the first.
std::string result_name(size_t position);

/// Turns an expanded function's instructions into statements on variables, which it adds to `locals` with the
/// parameters first. A value with one use, later in its own block, becomes a part of the expression there.
Flow lower(const ir::Function& function, const Context& context, Locals& locals);

} // namespace ravel::source
