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

/// The value of the lowest bit that is set.
double grain_of(double value) {
  if (value == 0 || !std::isfinite(value))
    return HUGE_VAL;
  int exponent = 0;
  const auto significand = static_cast<uint64_t>(std::frexp(std::fabs(value), &exponent) * 0x1p53);
  return std::ldexp(1.0, exponent - 53 + std::countr_zero(significand));
}

/// An error has no bound if the result or one of its terms may overflow, or if the result is a NaN.
double checked(double error, const Real& x) {
  return std::max(std::fabs(x.value), x.mass) + error < x.format->too_large && !std::isnan(x.value) ? error : HUGE_VAL;
}

/// Rounds a result, whose `error` is so far that of its operands. If its terms fit in one significand, then the result
/// does too. Otherwise another implementation's roundings act on no more than `weight`, and it may flush a denormal.
Real rounded(Real x, double weight) {
  const FloatFormat& format = *x.format;
  x.reach = std::max(x.reach, std::fabs(x.value));
  const bool fits = std::isfinite(x.value) && x.reach < x.grain * format.span && x.reach < format.too_large &&
                    x.grain >= format.smallest;
  if (!fits) {
    x.value = decode(format.width, encode(format.width, x.value));
    x.marks = loosened(x.marks);
  }
  if (!has_any(x.marks, Marks::Inexact))
    x.error = 0;
  else if (x.error != 0 || weight != 0)
    x.error = checked(x.error + (weight * format.rounding()) + format.smallest, x);
  return x;
}

/// How far a function's value is from those at the ends of its operand's range.
double spread(const Real& x, double (*function)(double)) {
  const double value = function(x.value);
  const double below = std::fabs(function(x.value - x.error) - value);
  const double above = std::fabs(function(x.value + x.error) - value);
  return std::isfinite(below + above) ? std::max(below, above) : HUGE_VAL;
}

/// The result of a minimum or a maximum that has picked `chosen`.
Real one_of(const Real& chosen, const Real& other) {
  if (has_one_order(chosen, other) && !has_any(other.marks, Marks::Undefined))
    return chosen;
  return chosen.exact(chosen.value, other.marks).within(std::max(chosen.error, other.error));
}

} // namespace

double decode(uint32_t width, uint64_t bits) {
  return width == 16   ? from_half(static_cast<uint16_t>(bits))
         : width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                       : std::bit_cast<double>(bits);
}

const FloatFormat& float_format(uint32_t width, bool relaxed) {
  return width == 16 ? half_format : width == 64 ? double_format : relaxed ? relaxed_format : single_format;
}

Real Real::of(const FloatFormat& format, double value, Marks marks) {
  const double size = std::fabs(value);
  return rounded({&format, value, marks, 0, grain_of(value), has_any(marks, Marks::Inexact) ? HUGE_VAL : 0, size},
                 size);
}

Real Real::within(double bound) const {
  Real made = *this;
  made.error = std::isnan(bound) || has_any(marks, Marks::Undefined) ? HUGE_VAL : bound;
  return rounded(made, std::fabs(value));
}

Real Real::from_bits(const FloatFormat& format, uint64_t bits, Marks marks) {
  const double value = decode(format.width, bits);
  // A search for a least value often starts from the largest float. That float itself is exact, and only arithmetic on
  // it is in doubt.
  if (const double size = std::fabs(value);
      &format == &single_format && marks == Marks::None && size >= format.too_large && std::isfinite(size))
    return {&format, value, marks, size, grain_of(value), 0, size};
  // The sign of a zero shows only in results that are zero themselves or inexact anyway.
  return of(format, value, without(value == 0 ? marks : spirv::from_bits(marks), Marks::OpenSign));
}

uint64_t Real::bits() const { return encode(format->width, value); }

Real operator-(Real x) {
  x.value = -x.value;
  return x;
}

Real operator+(const Real& x, const Real& y) {
  return rounded({x.format, x.value + y.value, x.marks | y.marks, std::max(x.reach, y.reach),
                  std::min(x.grain, y.grain), x.error + y.error, x.mass + y.mass,
                  std::min(x.terms + y.terms, max_terms)},
                 (y.terms * (x.mass + x.error)) + (x.terms * (y.mass + y.error)));
}

Real operator-(const Real& x, const Real& y) { return x + -y; }

Real operator*(const Real& x, const Real& y) {
  const double a = std::fabs(x.value);
  const double b = std::fabs(y.value);
  const double error = (a * y.error) + (b * x.error) + (x.error * y.error);
  const double mass = std::max(x.mass * b, a * y.mass);
  const uint32_t terms = std::max(x.terms, y.terms);
  return rounded(
      {x.format, x.value * y.value, x.marks | y.marks, x.reach * y.reach, x.grain * y.grain, error, mass, terms},
      terms * (mass + error));
}

/// An implementation may multiply by a reciprocal, so the error has a bound only if that reciprocal cannot be flushed.
Real operator/(const Real& x, const Real& y) {
  const double least = std::fabs(y.value) - y.error;
  Real quotient = x.approximate(x.value / y.value, y.marks);
  if (least <= 0 || (std::fabs(y.value) + y.error) * x.format->smallest >= 1)
    return quotient;
  quotient.mass = x.mass / least;
  return quotient.within(((x.error + (std::fabs(quotient.value) * y.error)) / least) +
                         ((x.terms + 2) * x.format->last_place() * (x.mass + x.error) / least));
}

Real square_root(const Real& x) {
  return monotonic(x, [](double v) { return std::sqrt(v); }, 4);
}

Real minimum(const Real& x, const Real& y) {
  return std::isnan(x.value) || y.value < x.value ? one_of(y, x) : one_of(x, y);
}
Real maximum(const Real& x, const Real& y) {
  return std::isnan(x.value) || y.value > x.value ? one_of(y, x) : one_of(x, y);
}

Real clamp(const Real& x, const Real& low, const Real& high) {
  const Real clamped = minimum(maximum(x, low), high);
  if (low.value > high.value)
    return clamped.exact(clamped.value, low.marks | high.marks | Marks::Undefined);
  return has_one_order(low, high) ? clamped : clamped.approximate(clamped.value);
}

Real nearest_integer(const Real& x) {
  const Real nearest = whole_number(x, [](double v) { return std::nearbyint(v); });
  return std::fabs(nearest.value - x.value) + x.error >= 0.5 ? x.approximate(nearest.value).within(x.error + 1)
                                                             : nearest;
}

/// A compiler may move terms from one side to the other.
bool has_one_order(const Real& x, const Real& y) {
  const double error = x.error + y.error;
  return error == 0 ||
         std::fabs(x.value - y.value) > error + (x.format->rounding() * ((y.terms * x.mass) + (x.terms * y.mass)));
}

Real whole_number(const Real& x, double (*round)(double)) {
  const Real whole = x.exact(round(x.value));
  if (!has_any(x.marks, Marks::Inexact))
    return whole;
  const double apart = spread(x, round);
  return apart == 0 ? whole.settled() : whole.within(apart);
}

Real monotonic(const Real& x, double (*function)(double), double places) {
  Real result = x.constant(0).approximate(function(x.value), x.marks);
  const double apart = spread(x, function);
  return result.within(apart + (places * x.format->last_place() * (std::fabs(result.value) + apart)));
}

Marks marks_of_copy(uint32_t width, uint64_t bits) {
  const double value = decode(width, bits);
  if (value == 0)
    return Marks::OpenSign;
  const bool is_normal = std::isnormal(value) && (width == 64 || std::fabs(value) >= float_format(width).smallest);
  return is_normal ? Marks::None : Marks::Inexact;
}

} // namespace ravel::spirv::evaluator
