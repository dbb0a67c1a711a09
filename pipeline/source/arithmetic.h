#pragma once

#include "pipeline/source/dialect.h"

namespace ravel::source {

/// Whether the language has no spelling for a pure op, so that `pipeline::expand` must write it with others.
bool lacks(const Dialect& dialect, ir::Op op, ir::Type type);

/// A pure op and its types, after `pipeline::expand`.
struct Operation {
  ir::Op op;
  uint64_t immediate;
  std::vector<ir::Type> operands;
  ir::Type result;
};

/// Whether the op's spelling repeats an operand, in which case the operands should be variables and not long
/// expressions.
bool repeats_operands(const Dialect& dialect, const Operation& operation);
/// Spells any pure op but `insert`, which is a statement.
Expression spell(Dialect& dialect, const Operation& operation, std::span<const Expression> operands);

} // namespace ravel::source
