#pragma once

#include "ir/cell.h"
#include "ir/ops.h"

// The meaning of floats. A case must have one answer on its target, so a lane stops where it could have several.
//
// With `floats ieee`, each op rounds to the nearest value as IEEE 754 says, which LLVM promises. What that leaves open
// stops the lane: a subnormal, which may be flushed; the bits of a NaN; and the lesser or greater of two zeros.
//
// Otherwise floats are exact, which holds under Vulkan's rules too. A driver may round either way, fuse, and rearrange
// by the laws of the real numbers. So each float carries two bounds, on the size and on the fraction bits of every term
// of the polynomial that made it. While the two fit the significand together, each term, each partial sum and each
// partial product is exact in any order. Such a float is never infinite or a NaN, and the sign of its zero is open.

namespace ravel::ir {

/// The value of a float's bits, and the bits of the float that is nearest to a value. Given a vector's type, both work
/// on one element.
double float_value(uint64_t bits, Type type);
uint64_t float_bits(double value, Type type);

/// Computes with floats by the rules above. Each function returns nothing where the case would have more than one
/// answer.
struct FloatRules {
  bool ieee = false;

  std::optional<Cell> constant(uint64_t bits, Type type) const;
  /// A float whose bits come from an integer or from memory.
  std::optional<Cell> from_bits(uint64_t bits, Type type) const;
  /// Whether a float's bits are the same on every target, so that they may go to an integer or to memory.
  bool has_fixed_bits(const Cell& value, Type type) const;
  /// Computes one element of an op that is `on_floats`. `from` is the type of its operands.
  std::optional<Cell> compute(Op op, std::span<const Cell> operands, Type from, Type to) const;
};

} // namespace ravel::ir
