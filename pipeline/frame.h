#pragma once

#include "ir/program.h"

#include <array>
#include <map>

namespace ravel::pipeline {

/// A tagged union in SSA values: an `i32` tag, then enough slots of each type for any one of several lists of values.
class Frame {
public:
  /// Grows the frame until values of these types fit.
  void make_room(std::span<const ir::Type> types);

  /// The type of the tag, followed by the types of the slots.
  std::vector<ir::Type> types() const;
  size_t size() const;

  /// Builds a whole frame at the end of `block`, with poison in the slots that `values` leave free.
  std::vector<ir::ValueId> pack(ir::Function& function, ir::BlockId block, uint32_t tag,
                                std::span<const ir::ValueId> values) const;
  /// The inverse of `pack`: picks from a whole frame the slots in which `pack` puts values of these types.
  std::vector<ir::ValueId> unpack(std::span<const ir::ValueId> frame, std::span<const ir::Type> types) const;

private:
  using Counts = std::map<ir::Type, size_t>;
  Counts first_slots() const;

  Counts slots_{};
};

} // namespace ravel::pipeline
