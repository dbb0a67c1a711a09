#pragma once

#include <cstdint>

namespace ravel::amdgpu {

/// The MODE register, as far as it steers floats. Floats of 32 bits have one pair of bits for each choice, and those of
/// 16 and 64 share the next pair.
struct FloatMode {
  static constexpr uint32_t truncate_singles = 0x3;
  static constexpr uint32_t truncate_others = 0xc;
  static constexpr uint32_t first_denormal_bit = 4;
  static constexpr uint32_t keep_single_denormals = 0x30;
  static constexpr uint32_t keep_other_denormals = 0xc0;
  /// In this mode `clamp` turns a NaN into 0. From gfx12 on it always does.
  static constexpr uint32_t clamps_nan = 1U << 8;
  /// IEEE mode, which does not exist from gfx12 on.
  static constexpr uint32_t ieee = 1U << 9;
  /// In this mode a half that overflows becomes the greatest finite one.
  static constexpr uint32_t saturates_halves = 1U << 23;

  uint32_t bits = keep_single_denormals | keep_other_denormals | clamps_nan;

  bool has(uint32_t flag) const { return (bits & flag) != 0; }
  bool rounds_to_nearest(uint32_t width) const { return !has(width == 32 ? truncate_singles : truncate_others); }
  bool reads_denormals(uint32_t width) const { return has(width == 32 ? 0x10 : 0x40); }
  bool writes_denormals(uint32_t width) const { return has(width == 32 ? 0x20 : 0x80); }
};

} // namespace ravel::amdgpu
