// Conversions to, from and between floats.

#include "oracles/emulator/floats.h"
#include "oracles/emulator/operand.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using namespace rows;

template <class To, class From>
To converted(From a) {
  return static_cast<To>(static_cast<double>(a));
}

/// Rounds towards zero and saturates. A NaN gives 0.
template <class To, class From>
To truncated(From a) {
  using Limits = std::numeric_limits<To>;
  return is_nan(a) ? To{0} : static_cast<To>(std::clamp<double>(a, Limits::min(), Limits::max()));
}

template <u32 Position>
float byte_as_float(u32 a) {
  return static_cast<float>((a >> (8 * Position)) & 0xff);
}

u16 half_towards_zero(float a) {
  const Half nearest = a;
  return nearest.bits - (std::fabs(+nearest) > std::fabs(a) ? 1 : 0);
}

/// Maps the range from -1 or 0 to 1 onto the range of the integer type.
template <class To>
To normalized(float a) {
  const double inside = std::clamp<double>(a, std::is_signed_v<To> ? -1 : 0, 1);
  return truncated<To>(std::nearbyint(inside * std::numeric_limits<To>::max()));
}

/// Replaces one byte of a word. Unlike the other conversions to integers, it rounds to nearest.
u32 with_byte(float a, u32 position, u32 word) {
  const Field byte{.shift = static_cast<uint8_t>(8 * (position % 4)), .width = 8};
  return static_cast<u32>(byte.insert({word}, {truncated<uint8_t>(std::nearbyint(a))}).bits);
}

u32 pair(u16 low, u16 high) { return low | (u32{high} << 16); }

constexpr AluRow table[] = {
    real<converted<Half, float>>("v_cvt_f16_f32"),
    real<converted<float, Half>>("v_cvt_f32_f16"),
    real<converted<float, double>>("v_cvt_f32_f64"),
    real<converted<double, float>>("v_cvt_f64_f32"),

    real<converted<Half, i16>>("v_cvt_f16_i16"),
    real<converted<Half, u16>>("v_cvt_f16_u16"),
    real<converted<float, i32>>("v_cvt_f32_i32"),
    real<converted<float, u32>>("v_cvt_f32_u32"),
    real<converted<double, i32>>("v_cvt_f64_i32"),
    real<converted<double, u32>>("v_cvt_f64_u32"),
    real<byte_as_float<0>>("v_cvt_f32_ubyte0"),
    real<byte_as_float<1>>("v_cvt_f32_ubyte1"),
    real<byte_as_float<2>>("v_cvt_f32_ubyte2"),
    real<byte_as_float<3>>("v_cvt_f32_ubyte3"),

    real<truncated<i16, Half>>("v_cvt_i16_f16"),
    real<truncated<u16, Half>>("v_cvt_u16_f16"),
    real<truncated<i32, float>>("v_cvt_i32_f32"),
    real<truncated<u32, float>>("v_cvt_u32_f32"),
    real<truncated<i32, double>>("v_cvt_i32_f64"),
    real<truncated<u32, double>>("v_cvt_u32_f64"),
    real("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", [](float a) { return truncated<i32>(std::floor(a)); }),
    real("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", [](float a) { return truncated<i32>(std::floor(a + 0.5)); }),
    rounding_as(32, real<with_byte>("v_cvt_pk_u8_f32")),

    // Two results in a word, with the first in its low half.
    two_halves(real("v_pack_b32_f16", [](Half a, Half b) { return pair(a.bits, b.bits); })),
    two_halves(
        rounding_as(16, real("v_cvt_pk_f16_f32", [](float a, float b) { return pair(to_half(a), to_half(b)); }))),
    two_halves(real("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32",
                    [](float a, float b) { return pair(half_towards_zero(a), half_towards_zero(b)); })),
    real("v_cvt_pk_i16_f32", [](float a, float b) { return pair(truncated<i16>(a), truncated<i16>(b)); }),
    real("v_cvt_pk_u16_f32", [](float a, float b) { return pair(truncated<u16>(a), truncated<u16>(b)); }),
    real("v_cvt_pknorm_i16_f32 v_cvt_pk_norm_i16_f32",
         [](float a, float b) { return pair(normalized<i16>(a), normalized<i16>(b)); }),
    real("v_cvt_pknorm_u16_f32 v_cvt_pk_norm_u16_f32",
         [](float a, float b) { return pair(normalized<u16>(a), normalized<u16>(b)); }),
};

} // namespace

std::span<const AluRow> conversion_rows() { return table; }

} // namespace ravel::amdgpu
