#pragma once

#include "ir/program.h"

#include <array>
#include <map>

namespace ravel::pipeline {

/// A tagged union in SSA values: an `i32` tag, then enough slots of each type for any one of several lists of values.
class Frame {
public:
  /// Grows until values of these types fit.
  void make_room(std::span<const ir::Type> types);

  /// The tag's type, then the slots'.
  std::vector<ir::Type> types() const;
  size_t size() const;

  /// A whole frame, made at the end of `block`, with poison in the slots that `values` leave free.
  std::vector<ir::ValueId> pack(ir::Function& function, ir::BlockId block, uint32_t tag,
                                std::span<const ir::ValueId> values) const;
  /// Those of a whole frame's values in which `pack` puts values of these types.
  std::vector<ir::ValueId> unpack(std::span<const ir::ValueId> frame, std::span<const ir::Type> types) const;

private:
  using Counts = std::map<ir::Type, size_t>;
  Counts first_slots() const;

  Counts slots_{};
};

} // namespace ravel::pipeline
