#pragma once

#include "ir/case.h"

#include <compare>

namespace ravel::reducers {

/// How hard a case is to read, the weightiest measure first. Each step of a reduction lowers it, so reduction ends.
struct Size {
  size_t functions = 0;
  /// The functions that have a cycle.
  size_t cyclic_functions = 0;
  size_t blocks = 0;
  size_t edges = 0;
  /// Yields, switches, indirect calls and declarations.
  size_t special_control = 0;
  size_t lanes = 0;
  /// Instructions that take operands or call.
  size_t computations = 0;
  /// The parameters of blocks and functions, and the results of functions.
  size_t parameters = 0;
  size_t instructions = 0;
  /// Values of other types than `i1` and `i32`, with more for each scalar and each feature that they have.
  size_t special_values = 0;
  /// Ops beyond the basic ones, indexes that are found at run time, and IEEE floats.
  size_t special_ops = 0;
  /// Instructions that read the launch, with those that differ by lane counted twice.
  size_t reads = 0;
  /// The words of the inputs and the memories, plus one for each dimension of the launch that is in use.
  size_t words = 0;
  /// The bits needed for all numbers.
  size_t digits = 0;

  auto operator<=>(const Size&) const = default;
};

Size size_of(const ir::Case& subject);

} // namespace ravel::reducers
