#pragma once

#include "oracles/outcome.h"

#include <optional>
#include <vector>

namespace ravel::iree {

using oracles::OrOutcome;

/// What the call of an export gave.
struct Returned {
  std::vector<uint64_t> list;
  /// How often it suspended, where that was counted.
  std::optional<uint64_t> suspensions;
};

} // namespace ravel::iree
