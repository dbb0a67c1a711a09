#pragma once

#include "oracles/spirv/evaluator/cell.h"

#include <algorithm>
#include <cmath>

// Floats, with what is known of whether every implementation computes the same.
//
// Vulkan lets an implementation choose the rounding, flush denormals, fuse, reassociate and distribute, ignore the sign
// of zero, and assume that there is no NaN or infinity. Division and the transcendental instructions are approximate.
// The evaluator rounds to nearest and keeps denormals, and marks a result as inexact unless none of that matters.
//
// It is not enough that each op is exact: (x - x) + 1 is, but (x + 1) - x may not be. So a float remembers the largest
// of the terms and partial results that led to it, and the finest bit of any of them. It is exact while one significand
// spans both. That misses an order that gathers many large terms which cancel in the module's own order, and a product
// that overflows only in another order.
//
// An inexact float also carries a bound on its error. A sum of n terms, in any order and with any rounding, is within
// n - 1 roundings of the sum of their magnitudes, so a float remembers both of those. A product keeps them, as if
// either factor had been distributed over the other's terms. The bound misses a compiler that multiplies out both
// factors, or that reorders more than `max_terms` terms at once.

namespace ravel::spirv::evaluator {

/// A type of float, and the bounds within which its values count as exact.
struct FloatFormat {
  uint32_t width;
  /// Two to the power of the significand's digits.
  double span;
  double smallest;
  double too_large;

  /// What one op may add to a relative error: a whole last place for another implementation, and the evaluator's own.
  double rounding() const { return 4 / span; }
  /// The relative size of a last place of an approximate instruction, which need be no better for doubles than for
  /// floats.
  double last_place() const { return std::max(rounding(), 0x1p-22); }
};

constexpr uint32_t max_terms = 31;

/// `relaxed` is for a module with RelaxedPrecision, whose 32-bit floats may be no better than halves.
const FloatFormat& float_format(uint32_t width, bool relaxed = false);

struct Real {
  const FloatFormat* format = nullptr;
  double value = 0;
  Marks marks = Marks::None;
  /// The largest magnitude among its terms and partial results.
  double reach = 0;
  /// A power of two that divides all its terms and partial results. It is infinite if all are zero.
  double grain = 0;
  /// A bound on how far any implementation's value is from this one. It is 0 for an exact float, and may be infinite.
  double error = 0;
  /// The sum of the magnitudes of its terms, and their number.
  double mass = 0;
  uint32_t terms = 1;

  /// Rounds `value` to the format, and adds to `marks` if that changes it or if it is out of the format's bounds. If
  /// the marks say that it is inexact already, its error has no bound.
  static Real of(const FloatFormat& format, double value, Marks marks = Marks::None);
  static Real from_bits(const FloatFormat& format, uint64_t bits, Marks marks);
  uint64_t bits() const;

  Real constant(double number) const { return of(*format, number); }
  /// The result of an op on this float that every implementation must compute without error. It keeps this
  /// one's terms, since a compiler may see that the op changes nothing.
  Real exact(double result, Marks others = Marks::None) const {
    Real made = of(*format, result, marks | others);
    made.reach = std::max(made.reach, reach);
    made.grain = std::min(made.grain, grain);
    made.mass = std::max(made.mass, mass);
    made.terms = terms;
    return made;
  }
  /// The result of an op on this float that may be approximate, or that has no defined result.
  Real approximate(double result, Marks others = Marks::None) const { return exact(result, loosened(marks | others)); }
  // An inexact result of `exact` or `approximate` has no bound on its error, until one of the functions below gives it
  // one.

  /// The same float, for when the caller knows that all that led to it leaves it no further off than `bound`.
  Real within(double bound) const;
  /// The same float, for when the caller knows that the errors of its operands do not change it.
  Real settled() const { return std::isfinite(value) && !has_any(marks, Marks::Undefined) ? constant(value) : *this; }
  /// This float, in another format.
  Real converted(const FloatFormat& to) const { return of(to, value, marks).within(error); }
};

Real operator-(Real x);
Real operator+(const Real& x, const Real& y);
Real operator-(const Real& x, const Real& y);
Real operator*(const Real& x, const Real& y);
Real operator/(const Real& x, const Real& y);
Real square_root(const Real& x);
Real minimum(const Real& x, const Real& y);
Real maximum(const Real& x, const Real& y);
Real clamp(const Real& x, const Real& low, const Real& high);
/// Rounds to the nearest integer. A tie may go either way.
Real nearest_integer(const Real& x);

/// Whether every implementation finds the same order between the two.
bool has_one_order(const Real& x, const Real& y);
/// Applies a function that rounds to whole numbers.
Real whole_number(const Real& x, double (*round)(double));
/// Applies a function that only rises or only falls, and is itself accurate to `places` units in the last place.
Real monotonic(const Real& x, double (*function)(double), double places);

/// The number that the bits of a float stand for.
double decode(uint32_t width, uint64_t bits);

/// The marks that a float gains when its bits are looked at, even if it has only been copied. A copy need not keep a
/// denormal, an infinity or a NaN, and no zero has a certain sign: lavapipe turns -0.5 into -0 by way of an integer.
Marks marks_of_copy(uint32_t width, uint64_t bits);

} // namespace ravel::spirv::evaluator
