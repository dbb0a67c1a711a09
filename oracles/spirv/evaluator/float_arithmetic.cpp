#include "oracles/spirv/evaluator/float_arithmetic.h"

#include "oracles/spirv/evaluator/transcendental.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <utility>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;
using In = const Reals&;

constexpr unsigned less = 1, equal = 2, greater = 4, unordered = 8;

/// A result that depends only on the order of two floats.
Real by_order(const Real& x, const Real& y, double value) {
  const Real result = x.exact(value, y.marks);
  return has_any(result.marks, Marks::Inexact) && has_one_order(x, y) ? result.settled() : result;
}

template <unsigned relations>
Real compare(In x) {
  const double a = x[0].value;
  const double b = x[1].value;
  const unsigned relation = a < b ? less : a == b ? equal : a > b ? greater : unordered;
  return by_order(x[0], x[1], (relation & relations) != 0 ? 1 : 0);
}

/// A float whose error has a bound is finite in every implementation, so its class is certain.
Real classify(const Real& x, bool holds) {
  const Real result = x.exact(holds ? 1 : 0);
  return std::isfinite(x.error) ? result.settled() : result;
}

/// Vulkan defines the precision of both remainders through a division.
Real remainder(In x, double value, const Real& whole_quotient) {
  return inherited(x[0] - (x[1] * whole_quotient), value);
}

Real floor(const Real& x) {
  return whole_number(x, [](double v) { return std::floor(v); });
}
Real truncate(const Real& x) {
  return whole_number(x, [](double v) { return std::trunc(v); });
}

/// The remainder that has the sign of the divisor.
Real modulo(In x) {
  const double rest = std::fmod(x[0].value, x[1].value);
  return remainder(x, rest != 0 && (rest < 0) != (x[1].value < 0) ? rest + x[1].value : rest, floor(x[0] / x[1]));
}

Real quantize(In x) {
  const FloatFormat& format = float_format(16);
  const Real half = x[0].converted(format);
  return x[0]
      .exact(std::fabs(half.value) < format.smallest ? std::copysign(0.0, half.value) : half.value, half.marks)
      .within(half.error);
}

/// An implementation may also compute x + (y - x) * a.
Real mix(In x) {
  const Real mixed = (x[0] * (x[2].constant(1) - x[2])) + (x[1] * x[2]);
  const Real other = x[0] + ((x[1] - x[0]) * x[2]);
  if (!has_any(other.marks, Marks::Inexact))
    return mixed;
  return mixed.approximate(mixed.value)
      .within(std::max(mixed.error, other.error + std::fabs(other.value - mixed.value)));
}

Real smooth_step(In x) {
  const Real t = clamp((x[2] - x[0]) / (x[1] - x[0]), x[0].constant(0), x[0].constant(1));
  const Real result = t * t * (t.constant(3) - (t.constant(2) * t));
  // SmoothStep is undefined unless its edges rise, but shaders rely on the formula.
  return x[0].value < x[1].value ? result : result.approximate(result.value);
}

/// An implementation may multiply by the power of two, so that must be in range as well.
Real scale(In x) {
  const auto exponent = static_cast<int>(std::fmin(std::fmax(x[1].value, -4096), 4096));
  const Real power = x[0].constant(std::ldexp(1.0, exponent));
  const bool in_range = power.marks == Marks::None && power.value != 0;
  const double scaled = std::ldexp(x[0].value, exponent);
  return in_range ? x[0].exact(scaled, x[1].marks).within((x[0].error * power.value) + x[1].error)
                  : x[0].approximate(scaled, x[1].marks);
}

Real multiply(In x) { return x[0] * x[1]; }

constexpr std::pair<Op, FloatArithmetic> core_rows[] = {
    {Op::OpFNegate, [](In x) { return -x[0]; }},
    {Op::OpFAdd, [](In x) { return x[0] + x[1]; }},
    {Op::OpFSub, [](In x) { return x[0] - x[1]; }},
    {Op::OpFMul, multiply},
    {Op::OpVectorTimesScalar, multiply},
    {Op::OpMatrixTimesScalar, multiply},
    {Op::OpFDiv, [](In x) { return x[0] / x[1]; }},
    {Op::OpFRem, [](In x) { return remainder(x, std::fmod(x[0].value, x[1].value), truncate(x[0] / x[1])); }},
    {Op::OpFMod, modulo},
    {Op::OpQuantizeToF16, quantize},
    {Op::OpIsNan, [](In x) { return classify(x[0], std::isnan(x[0].value)); }},
    {Op::OpIsInf, [](In x) { return classify(x[0], std::isinf(x[0].value)); }},
    {Op::OpFOrdEqual, compare<equal>},
    {Op::OpFUnordEqual, compare<equal | unordered>},
    {Op::OpFOrdNotEqual, compare<less | greater>},
    {Op::OpFUnordNotEqual, compare<less | greater | unordered>},
    {Op::OpFOrdLessThan, compare<less>},
    {Op::OpFUnordLessThan, compare<less | unordered>},
    {Op::OpFOrdGreaterThan, compare<greater>},
    {Op::OpFUnordGreaterThan, compare<greater | unordered>},
    {Op::OpFOrdLessThanEqual, compare<less | equal>},
    {Op::OpFUnordLessThanEqual, compare<less | equal | unordered>},
    {Op::OpFOrdGreaterThanEqual, compare<greater | equal>},
    {Op::OpFUnordGreaterThanEqual, compare<greater | equal | unordered>},
};

constexpr std::pair<GLSLstd450, FloatArithmetic> glsl_rows[] = {
    {GLSLstd450Round, [](In x) { return nearest_integer(x[0]); }},
    {GLSLstd450RoundEven, [](In x) { return whole_number(x[0], [](double v) { return std::nearbyint(v); }); }},
    {GLSLstd450Trunc, [](In x) { return truncate(x[0]); }},
    {GLSLstd450Floor, [](In x) { return floor(x[0]); }},
    {GLSLstd450Ceil, [](In x) { return -floor(-x[0]); }},
    {GLSLstd450Fract, [](In x) { return x[0] - floor(x[0]); }},
    {GLSLstd450FAbs, [](In x) { return std::signbit(x[0].value) ? -x[0] : x[0]; }},
    {GLSLstd450FSign,
     [](In x) { return by_order(x[0], x[0].constant(0), x[0].value == 0 ? 0 : std::copysign(1.0, x[0].value)); }},
    // The F and N forms differ only for a NaN, which is inexact.
    {GLSLstd450FMin, [](In x) { return minimum(x[0], x[1]); }},
    {GLSLstd450NMin, [](In x) { return minimum(x[0], x[1]); }},
    {GLSLstd450FMax, [](In x) { return maximum(x[0], x[1]); }},
    {GLSLstd450NMax, [](In x) { return maximum(x[0], x[1]); }},
    {GLSLstd450FClamp, [](In x) { return clamp(x[0], x[1], x[2]); }},
    {GLSLstd450NClamp, [](In x) { return clamp(x[0], x[1], x[2]); }},
    {GLSLstd450FMix, mix},
    {GLSLstd450Step, [](In x) { return by_order(x[0], x[1], x[1].value < x[0].value ? 0 : 1); }},
    {GLSLstd450SmoothStep, smooth_step},
    {GLSLstd450Fma, [](In x) { return (x[0] * x[1]) + x[2]; }},
    {GLSLstd450Ldexp, scale},
    {GLSLstd450Sqrt, [](In x) { return square_root(x[0]); }},
};

using ByCode = std::array<FloatArithmetic, 256>;

constexpr ByCode by_code(const auto& rows) {
  ByCode table{};
  for (const auto& [code, compute] : rows)
    table[static_cast<uint32_t>(code)] = compute;
  return table;
}

FloatArithmetic look_up(const ByCode& table, uint32_t code) { return code < table.size() ? table[code] : nullptr; }

} // namespace

FloatArithmetic find_float_arithmetic(Op opcode) {
  static constexpr ByCode table = by_code(core_rows);
  return look_up(table, static_cast<uint32_t>(opcode));
}

FloatArithmetic find_glsl_float_arithmetic(uint32_t instruction) {
  static constexpr ByCode table = by_code(glsl_rows);
  const FloatArithmetic found = look_up(table, instruction);
  return found != nullptr ? found : find_transcendental(instruction);
}

} // namespace ravel::spirv::evaluator
