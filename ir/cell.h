#pragma once

#include <algorithm>
#include <cstdint>

namespace ravel::ir {

/// What the interpreter knows of one scalar. A vector or an aggregate is a run of these.
struct Cell {
  /// The value's bits, zero-extended.
  uint64_t bits = 0;
  /// For an exact float: no way of arranging the sums and products that made it has a term larger than `reach`, or one
  /// with a bit more than `fraction_bits` below the point. See floats.h.
  float reach = 1;
  uint8_t fraction_bits = 0;
  bool poison = false;

  /// This cell, with the wider of its own bounds and `other`'s. An integer that was made from a float keeps the float's
  /// bounds, since a compiler may undo the conversion.
  Cell with_bounds_of(const Cell& other) const {
    return {bits, std::max(reach, other.reach), std::max(fraction_bits, other.fraction_bits), poison};
  }
};

} // namespace ravel::ir
