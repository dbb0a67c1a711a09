// Integer instructions that treat a word as several elements: dot products, differences, averages and packing.

#include "oracles/emulator/alu.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using namespace rows;
using enum Spread;

/// The elements of each source are signed if its type is.
template <u32 Bits, class A, class B>
constexpr i64 dot(A a, B b, i64 sum) {
  for (u32 at = 0; at < 32; at += Bits)
    sum += i64{bit_field(a, at, Bits)} * bit_field(b, at, Bits);
  return sum;
}

template <u32 Bits, class A, class B>
constexpr AluRow wrapping_dot(std::string_view names) {
  return vector(names, All, [](A a, B b, u32 c) { return static_cast<u32>(dot<Bits>(a, b, c)); });
}
template <u32 Bits, class A, class B, class Sum>
constexpr AluRow clamped_dot(std::string_view names) {
  return vector(names, All, [](A a, B b, Sum c) { return saturate<Sum>(dot<Bits>(a, b, c)); });
}

/// If `masked`, the elements that are zero in `b` are left out.
constexpr u32 differences(u32 a, u32 b, u32 bits, bool masked = false) {
  u32 sum = 0;
  for (u32 at = 0; at < 32; at += bits) {
    const u32 x = bit_field(a, at, bits);
    const u32 y = bit_field(b, at, bits);
    sum += masked && y == 0 ? 0 : std::max(x, y) - std::min(x, y);
  }
  return sum;
}

/// The lowest bit of each byte of `up` says whether that average is rounded up.
constexpr u32 averages(u32 a, u32 b, u32 up) {
  u32 result = 0;
  for (u32 at = 0; at < 32; at += 8)
    result |= (bit_field(a, at, 8) + bit_field(b, at, 8) + bit_field(up, at, 1)) / 2 << at;
  return result;
}

/// Saturates two values, and packs them with the first in the low bits.
template <class Element>
constexpr u32 pack(i64 a, i64 b) {
  const auto element = [](i64 x) { return u32{static_cast<std::make_unsigned_t<Element>>(saturate<Element>(x))}; };
  return element(a) | (element(b) << width<Element>);
}

constexpr AluRow table[] = {
    // The decoder turns `iu8` and `iu4` into the types that `neg_lo` gives the two sources.
    wrapping_dot<16, i32, i32>("v_dot2_i32_i16"),
    wrapping_dot<16, u32, u32>("v_dot2_u32_u16"),
    wrapping_dot<8, i32, i32>("v_dot4_i32_i8 v_dot4_i32_i8_i8"),
    wrapping_dot<8, u32, u32>("v_dot4_u32_u8 v_dot4_i32_u8_u8"),
    wrapping_dot<8, i32, u32>("v_dot4_i32_i8_u8"),
    wrapping_dot<8, u32, i32>("v_dot4_i32_u8_i8"),
    wrapping_dot<4, i32, i32>("v_dot8_i32_i4 v_dot8_i32_i4_i4"),
    wrapping_dot<4, u32, u32>("v_dot8_u32_u4 v_dot8_i32_u4_u4"),
    wrapping_dot<4, i32, u32>("v_dot8_i32_i4_u4"),
    wrapping_dot<4, u32, i32>("v_dot8_i32_u4_i4"),
    clamped_dot<16, i32, i32, i32>("v_dot2_i32_i16:clamp"),
    clamped_dot<16, u32, u32, u32>("v_dot2_u32_u16:clamp"),
    clamped_dot<8, i32, i32, i32>("v_dot4_i32_i8:clamp v_dot4_i32_i8_i8:clamp"),
    clamped_dot<8, u32, u32, u32>("v_dot4_u32_u8:clamp"),
    clamped_dot<8, u32, u32, i32>("v_dot4_i32_u8_u8:clamp"),
    clamped_dot<8, i32, u32, i32>("v_dot4_i32_i8_u8:clamp"),
    clamped_dot<8, u32, i32, i32>("v_dot4_i32_u8_i8:clamp"),

    vector("v_sad_u8", All, [](u32 a, u32 b, u32 c) { return differences(a, b, 8) + c; }),
    vector("v_sad_hi_u8", All, [](u32 a, u32 b, u32 c) { return (differences(a, b, 8) << 16) + c; }),
    vector("v_sad_u16", All, [](u32 a, u32 b, u32 c) { return differences(a, b, 16) + c; }),
    vector("v_msad_u8", All, [](u32 a, u32 b, u32 c) { return differences(a, b, 8, true) + c; }),
    vector("v_lerp_u8", All, [](u32 a, u32 b, u32 up) { return averages(a, b, up); }),

    vector("v_cvt_pk_i16_i32", All, [](i32 a, i32 b) { return pack<i16>(a, b); }),
    vector("v_cvt_pk_u16_u32", All, [](u32 a, u32 b) { return pack<u16>(a, b); }),
    vector("v_sat_pk_u8_i16", All, [](i32 a) -> u16 { return pack<uint8_t>(bit_field(a, 0, 16), a >> 16); }),
    vector("v_ashr_pk_i8_i32", All, [](i32 a, i32 b, u32 n) -> u16 { return pack<int8_t>(a >> n % 32, b >> n % 32); }),
    vector("v_ashr_pk_u8_i32", All, [](i32 a, i32 b, u32 n) -> u16 { return pack<uint8_t>(a >> n % 32, b >> n % 32); }),
};

} // namespace

std::span<const AluRow> element_rows() { return table; }

} // namespace ravel::amdgpu
