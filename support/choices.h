#pragma once

#include "support/assert.h"
#include "support/hash.h"

#include <cstdint>
#include <iterator>
#include <span>
#include <utility>

namespace ravel {

/// The one source of randomness: a seed, or a fuzzer's bytes.
///
/// It uses no standard distribution, so a seed means the same under every standard library. C++ leaves the order of
/// a call's arguments open, so never draw twice in one argument list or arithmetic expression.
class Choices {
public:
  explicit Choices(uint64_t seed) : state_(scramble(seed)) {}
  /// Each choice takes as few bytes as it needs. When they run out, a fixed stream carries on, so that changing one
  /// byte changes one choice. The bytes must outlive this object.
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  uint64_t bits64() { return take(8); }
  uint32_t bits32() { return static_cast<uint32_t>(take(4)); }
  /// Draws a number from 0 to `bound` - 1.
  uint32_t below(size_t bound) {
    RAVEL_ASSERT(bound > 0);
    return bound == 1 ? 0 : static_cast<uint32_t>(take(bound <= 0x100 ? 1 : bound <= 0x10000 ? 2 : 4) % bound);
  }
  /// Draws a number from `low` to `high`, both included.
  uint32_t between(uint32_t low, uint32_t high) { return low + below(size_t{high} - low + 1); }
  bool percent(uint32_t chance) { return below(100) < chance; }
  bool one_in(uint32_t odds) { return below(odds) == 0; }
  /// Draws a position in `weights`, each with a chance in proportion to its weight. Some weight must be positive.
  size_t weighted(std::span<const uint32_t> weights);

  template <class Range>
  auto pick(const Range& range) {
    return *std::next(std::begin(range), below(std::size(range)));
  }
  template <class Range>
  void shuffle(Range& range) {
    for (size_t n = std::size(range); n > 1; --n)
      std::swap(*std::next(std::begin(range), n - 1), *std::next(std::begin(range), below(n)));
  }

private:
  uint64_t take(size_t width) { return bytes_.empty() ? scramble(state_ += golden_ratio) : take_bytes(width); }
  uint64_t take_bytes(size_t width);

  std::span<const uint8_t> bytes_;
  uint64_t state_ = 0;
};

} // namespace ravel
