#pragma once

#include "pipeline/source/dialect.h"

namespace ravel::source {

/// Whether a pure op has no spelling, so that `pipeline::expand` must write it with others.
bool lacks(const Dialect& dialect, ir::Op op, ir::Type type);

/// A pure op, once it is expanded.
struct Operation {
  ir::Op op;
  uint64_t immediate;
  std::vector<ir::Type> operands;
  ir::Type result;
};

/// Whether its spelling holds an operand several times, so that the operands had better be names.
bool repeats_operands(const Dialect& dialect, const Operation& operation);
/// For any pure op but `insert`, which is a statement.
Expression spell(Dialect& dialect, const Operation& operation, std::span<const Expression> operands);

} // namespace ravel::source
