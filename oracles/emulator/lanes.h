#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace ravel::amdgpu {

using std::size_t;

constexpr uint32_t max_wave_lanes = 64;
/// Loops over lanes run in chunks of this fixed length, with no branch inside, so that compilers vectorise them.
constexpr uint32_t chunk_lanes = 32;

using Lanes = std::array<uint32_t, max_wave_lanes>;
/// One bit for each lane.
using LaneMask = uint64_t;

constexpr uint64_t low_bits(uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// Element n is `1 << n`. SSE2 has no shift by a different count in each element, so lane loops read this instead.
inline constexpr auto lane_bits = [] {
  std::array<uint32_t, chunk_lanes> bits{};
  for (uint32_t n = 0; n < chunk_lanes; ++n)
    bits[n] = 1U << n;
  return bits;
}();

/// Calls `body(lane)` for every lane of a wave. Its calls must not depend on one another.
template <class Body>
void for_all_lanes(uint32_t lanes, Body body) {
  for (size_t base = 0; base < lanes; base += chunk_lanes)
    for (size_t n = 0; n < chunk_lanes; ++n)
      body(base + n);
}

template <class Body>
void for_lanes_in(LaneMask mask, Body body) {
  for (; mask != 0; mask &= mask - 1)
    body(static_cast<uint32_t>(std::countr_zero(mask)));
}

/// Fills `out` with all ones in the mask's lanes, and with zero in the others.
inline void expand(LaneMask mask, uint32_t lanes, uint32_t* __restrict out) {
  for (size_t base = 0; base < lanes; base += chunk_lanes) {
    const auto chunk = static_cast<uint32_t>(mask >> base);
    for (size_t n = 0; n < chunk_lanes; ++n)
      out[base + n] = (chunk & lane_bits[n]) != 0 ? ~0U : 0;
  }
}

/// Copies the lanes in which `chosen` is all ones.
inline void blend(uint32_t* __restrict to, const uint32_t* __restrict from, const uint32_t* __restrict chosen,
                  uint32_t lanes) {
  for (size_t base = 0; base < lanes; base += chunk_lanes)
    for (size_t n = base; n < base + chunk_lanes; ++n)
      to[n] ^= (to[n] ^ from[n]) & chosen[n];
}

/// A value, and which of its bits come from junk.
struct Shadowed {
  uint64_t bits = 0;
  uint64_t undefined = 0;

  bool operator==(const Shadowed&) const = default;
};

/// 32 bits in each lane: a vector register, or a word of scratch.
struct VectorWord {
  Lanes bits;
  /// A lane's undefined bits. They count only if the lane is in `tainted`, so that writing a defined value need not
  /// touch them.
  Lanes undefined;
  LaneMask tainted;

  Shadowed get(uint32_t lane) const { return {bits[lane], ((tainted >> lane) & 1) != 0 ? undefined[lane] : 0}; }
  void set(uint32_t lane, Shadowed value) {
    bits[lane] = static_cast<uint32_t>(value.bits);
    undefined[lane] = static_cast<uint32_t>(value.undefined);
    tainted = (tainted & ~(LaneMask{1} << lane)) | (LaneMask{undefined[lane] != 0} << lane);
  }
};

} // namespace ravel::amdgpu
