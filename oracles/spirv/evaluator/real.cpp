#include "oracles/spirv/evaluator/real.h"

#include "support/half.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ravel::spirv::evaluator {
namespace {

// The bounds of the wider formats are those of the exponents that a cell can hold.
constexpr FloatFormat half_format{16, 0x1p11, 0x1p-14, 0x1p16};
constexpr FloatFormat relaxed_format{32, 0x1p11, 0x1p-14, 0x1p14};
constexpr FloatFormat single_format{32, 0x1p24, 0x1p-126, 0x1p127};
constexpr FloatFormat double_format{64, 0x1p53, 0x1p-126, 0x1p127};

uint64_t encode(uint32_t width, double value) {
  return width == 16   ? to_half(value)
         : width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                       : std::bit_cast<uint64_t>(value);
}

double decode(uint32_t width, uint64_t bits) {
  return width == 16   ? from_half(static_cast<uint16_t>(bits))
         : width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                       : std::bit_cast<double>(bits);
}

/// The value of the lowest bit that is set.
double grain_of(double value) {
  if (value == 0 || !std::isfinite(value))
    return HUGE_VAL;
  int exponent = 0;
  const auto significand = static_cast<uint64_t>(std::frexp(std::fabs(value), &exponent) * 0x1p53);
  return std::ldexp(1.0, exponent - 53 + std::countr_zero(significand));
}

/// Rounds a result whose terms have this reach and grain. If they fit in one significand, then the result does too.
Real rounded(const FloatFormat& format, double value, Marks marks, double reach, double grain) {
  reach = std::max(reach, std::fabs(value));
  const bool fits =
      std::isfinite(value) && reach < grain * format.span && reach < format.too_large && grain >= format.smallest;
  return {&format, fits ? value : decode(format.width, encode(format.width, value)), fits ? marks : loosened(marks),
          reach, grain};
}

} // namespace

const FloatFormat& float_format(uint32_t width, bool relaxed) {
  return width == 16 ? half_format : width == 64 ? double_format : relaxed ? relaxed_format : single_format;
}

Real Real::of(const FloatFormat& format, double value, Marks marks) {
  return rounded(format, value, marks, 0, grain_of(value));
}

Real Real::from_bits(const FloatFormat& format, uint64_t bits, Marks marks) {
  const double value = decode(format.width, bits);
  // The sign of a zero shows only in results that are zero themselves or inexact anyway.
  return of(format, value, without(value == 0 ? marks : spirv::from_bits(marks), Marks::OpenSign));
}

uint64_t Real::bits() const { return encode(format->width, value); }

Real operator-(Real x) {
  x.value = -x.value;
  return x;
}

Real operator+(const Real& x, const Real& y) {
  return rounded(*x.format, x.value + y.value, x.marks | y.marks, std::max(x.reach, y.reach),
                 std::min(x.grain, y.grain));
}

Real operator-(const Real& x, const Real& y) { return x + -y; }

Real operator*(const Real& x, const Real& y) {
  return rounded(*x.format, x.value * y.value, x.marks | y.marks, x.reach * y.reach, x.grain * y.grain);
}

Real operator/(const Real& x, const Real& y) { return x.approximate(x.value / y.value, y.marks); }

Real square_root(const Real& x) { return x.approximate(std::sqrt(x.value)); }

Real clamp(const Real& x, const Real& low, const Real& high) {
  return x.exact(std::fmin(std::fmax(x.value, low.value), high.value),
                 low.marks | high.marks | (low.value > high.value ? Marks::Undefined : Marks::None));
}

Real nearest_integer(const Real& x) {
  const double nearest = std::nearbyint(x.value);
  return std::fabs(nearest - x.value) == 0.5 ? x.approximate(nearest) : x.exact(nearest);
}

Marks marks_of_copy(uint32_t width, uint64_t bits) {
  const double value = decode(width, bits);
  if (value == 0)
    return Marks::OpenSign;
  const bool is_normal = std::isnormal(value) && (width == 64 || std::fabs(value) >= float_format(width).smallest);
  return is_normal ? Marks::None : Marks::Inexact;
}

} // namespace ravel::spirv::evaluator
