#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

// Conversions to and from IEEE 754's binary16, or "half". `_Float16` would need conversion routines that the runtime
// libraries of older systems lack.

namespace ravel {

/// The value of a half's bits. A double holds every half exactly, but a NaN loses its payload.
inline double from_half(uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 0x3ff;
  const double special = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  const double size = exponent == 31  ? special
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 0x400, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

/// The bits of the half that is nearest to the value, with ties to even.
inline uint16_t to_half(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double size = std::fabs(value);
  if (std::isnan(value) || size >= 65536)
    return static_cast<uint16_t>(sign | (std::isnan(value) ? 0x7e00 : 0x7c00));
  const int exponent = std::max(size == 0 ? -14 : std::ilogb(size), -14);
  // The leading bit of the significand, and any carry out of it, add to the exponent.
  const auto significand = static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return static_cast<uint16_t>(sign | (((exponent + 14) << 10) + significand));
}

} // namespace ravel
