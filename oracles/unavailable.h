#pragma once

#include "support/result.h"

namespace ravel::oracles {

/// Why an oracle did not open. The message says what is missing and how to get it.
struct Unavailable : Error {
  Unavailable(Error reason, bool is_broken = false) : Error(std::move(reason)), broken(is_broken) {}

  /// Whether its tool is there and does not work. A run may leave out an absent oracle and be green, but not this one.
  bool broken;
};

template <class T>
using OrUnavailable = std::expected<T, Unavailable>;

inline std::unexpected<Unavailable> broken(Error reason) {
  return std::unexpected(Unavailable(std::move(reason), true));
}

} // namespace ravel::oracles
