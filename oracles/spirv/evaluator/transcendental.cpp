#include "oracles/spirv/evaluator/transcendental.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <numbers>
#include <utility>

namespace ravel::spirv::evaluator {
namespace {

using In = const Reals&;
using std::numbers::pi;

/// Whether a float has only a half's precision. A half's bounds also hold for a relaxed float.
bool is_coarse(const Real& x) { return x.format->span <= 0x1p11; }

Real plus_error(const Real& x, double more) { return x.within(x.error + more); }

Real exponential(const Real& x, double (*function)(double)) {
  return monotonic(x, function, 3 + (2 * (std::fabs(x.value) + x.error)));
}
Real exp(const Real& x) {
  return exponential(x, [](double v) { return std::exp(v); });
}
Real exp2(const Real& x) {
  return exponential(x, [](double v) { return std::exp2(v); });
}

/// Near 1 the bound is an absolute one.
Real logarithm(const Real& x, double (*function)(double)) {
  return plus_error(monotonic(x, function, 3), is_coarse(x) ? 0x1p-7 : 0x1p-21);
}
Real log(const Real& x) {
  return logarithm(x, [](double v) { return std::log(v); });
}
Real log2(const Real& x) {
  return logarithm(x, [](double v) { return std::log2(v); });
}

/// Zero to a positive power is zero, although the formula goes through an infinity.
Real power(In x) {
  const double value = std::pow(x[0].value, x[1].value);
  if (x[0].value == 0 && x[0].error == 0 && x[1].value > x[1].error)
    return x[0].approximate(0, x[1].marks).within(x[0].format->smallest);
  return inherited(exp2(x[1] * log2(x[0])), value);
}

/// Vulkan bounds the error only between -pi and pi. Beyond, the bound is taken to grow in proportion to the angle.
Real sinusoid(const Real& x, double value) {
  const double turns = std::max(1.0, (std::fabs(x.value) + x.error) / pi);
  const double error = x.error + (turns * (is_coarse(x) ? 0x1p-7 : 0x1p-11));
  return x.constant(0).approximate(value, x.marks).within(error < 1 ? error : HUGE_VAL);
}
Real sine(const Real& x) { return sinusoid(x, std::sin(x.value)); }
Real cosine(const Real& x) { return sinusoid(x, std::cos(x.value)); }

/// Implementations use polynomials whose error is absolute, so a small angle gets the error of a larger one.
Real angle(const Real& y, const Real& x) {
  const Real result = y.constant(0).approximate(std::atan2(y.value, x.value), y.marks | x.marks);
  const double moved = x.error + y.error;
  const double radius = std::hypot(x.value, y.value) - moved;
  const bool may_jump = x.value - x.error < 0 && std::fabs(y.value) <= y.error;
  if (may_jump || !(radius > moved))
    return result;
  const double own = is_coarse(y) ? 5 * y.format->rounding() : 0x1p-11;
  return result.within((2 * moved / radius) + (own * std::max(1.0, std::fabs(result.value))));
}

Real other_leg(const Real& x) { return square_root(x.constant(1) - (x * x)); }
Real halved(const Real& x) { return x * x.constant(0.5); }
Real sinh(const Real& x) { return halved(exp(x) - exp(-x)); }
Real cosh(const Real& x) { return halved(exp(x) + exp(-x)); }
Real inverse_hyperbolic(const Real& x, double addend) { return log(x + square_root((x * x) + x.constant(addend))); }

Real atanh(In x) {
  const Real one = x[0].constant(1);
  return inherited(halved(log((one + x[0]) / (one - x[0]))), std::atanh(x[0].value));
}

Real scaled(const Real& x, double factor) { return inherited(x * x.constant(factor), x.value * factor); }

constexpr std::pair<GLSLstd450, FloatArithmetic> rows[] = {
    {GLSLstd450InverseSqrt, [](In x) { return monotonic(x[0], [](double v) { return 1 / std::sqrt(v); }, 4); }},
    {GLSLstd450Radians, [](In x) { return scaled(x[0], pi / 180); }},
    {GLSLstd450Degrees, [](In x) { return scaled(x[0], 180 / pi); }},
    {GLSLstd450Exp, [](In x) { return exp(x[0]); }},
    {GLSLstd450Exp2, [](In x) { return exp2(x[0]); }},
    {GLSLstd450Log, [](In x) { return log(x[0]); }},
    {GLSLstd450Log2, [](In x) { return log2(x[0]); }},
    {GLSLstd450Pow, power},
    {GLSLstd450Sin, [](In x) { return sine(x[0]); }},
    {GLSLstd450Cos, [](In x) { return cosine(x[0]); }},
    {GLSLstd450Tan, [](In x) { return inherited(sine(x[0]) / cosine(x[0]), std::tan(x[0].value)); }},
    {GLSLstd450Asin, [](In x) { return inherited(angle(x[0], other_leg(x[0])), std::asin(x[0].value)); }},
    {GLSLstd450Acos, [](In x) { return inherited(angle(other_leg(x[0]), x[0]), std::acos(x[0].value)); }},
    {GLSLstd450Atan, [](In x) { return angle(x[0], x[0].constant(1)); }},
    {GLSLstd450Atan2, [](In x) { return angle(x[0], x[1]); }},
    {GLSLstd450Sinh, [](In x) { return inherited(sinh(x[0]), std::sinh(x[0].value)); }},
    {GLSLstd450Cosh, [](In x) { return inherited(cosh(x[0]), std::cosh(x[0].value)); }},
    {GLSLstd450Tanh, [](In x) { return inherited(sinh(x[0]) / cosh(x[0]), std::tanh(x[0].value)); }},
    {GLSLstd450Asinh, [](In x) { return inherited(inverse_hyperbolic(x[0], 1), std::asinh(x[0].value)); }},
    {GLSLstd450Acosh, [](In x) { return inherited(inverse_hyperbolic(x[0], -1), std::acosh(x[0].value)); }},
    {GLSLstd450Atanh, atanh},
};

} // namespace

FloatArithmetic find_transcendental(uint32_t instruction) {
  for (const auto& [code, compute] : rows)
    if (code == instruction)
      return compute;
  return nullptr;
}

Real inherited(const Real& formula, double value) {
  return formula.approximate(value).within(formula.error + std::fabs(formula.value - value));
}

} // namespace ravel::spirv::evaluator
