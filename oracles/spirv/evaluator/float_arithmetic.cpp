#include "oracles/spirv/evaluator/float_arithmetic.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <numbers>
#include <utility>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;
using In = const Reals&;

constexpr unsigned less = 1, equal = 2, greater = 4, unordered = 8;

template <unsigned relations>
Real compare(In x) {
  const double a = x[0].value;
  const double b = x[1].value;
  const unsigned relation = a < b ? less : a == b ? equal : a > b ? greater : unordered;
  return x[0].exact((relation & relations) != 0 ? 1 : 0, x[1].marks);
}

/// The remainder that has the sign of the divisor.
Real modulo(In x) {
  const double rest = std::fmod(x[0].value, x[1].value);
  return x[0].approximate(rest != 0 && (rest < 0) != (x[1].value < 0) ? rest + x[1].value : rest, x[1].marks);
}

Real quantize(In x) {
  const FloatFormat& format = float_format(16);
  const Real half = Real::of(format, x[0].value, x[0].marks);
  return x[0].exact(std::fabs(half.value) < format.smallest ? std::copysign(0.0, half.value) : half.value, half.marks);
}

Real minimum(In x) { return x[0].exact(std::fmin(x[0].value, x[1].value), x[1].marks); }
Real maximum(In x) { return x[0].exact(std::fmax(x[0].value, x[1].value), x[1].marks); }

Real smooth_step(In x) {
  const Real t = clamp((x[2] - x[0]) / (x[1] - x[0]), x[0].constant(0), x[0].constant(1));
  return t * t * (t.constant(3) - (t.constant(2) * t));
}

/// An implementation may multiply by the power of two, so that must be in range as well.
Real scale(In x) {
  const auto exponent = static_cast<int>(std::fmin(std::fmax(x[1].value, -4096), 4096));
  const Real power = x[0].constant(std::ldexp(1.0, exponent));
  const bool in_range = power.marks == Marks::None && power.value != 0;
  const double scaled = std::ldexp(x[0].value, exponent);
  return in_range ? x[0].exact(scaled, x[1].marks) : x[0].approximate(scaled, x[1].marks);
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
    // Vulkan defines the precision of both remainders through a division.
    {Op::OpFRem, [](In x) { return x[0].approximate(std::fmod(x[0].value, x[1].value), x[1].marks); }},
    {Op::OpFMod, modulo},
    {Op::OpQuantizeToF16, quantize},
    {Op::OpIsNan, [](In x) { return x[0].exact(std::isnan(x[0].value) ? 1 : 0); }},
    {Op::OpIsInf, [](In x) { return x[0].exact(std::isinf(x[0].value) ? 1 : 0); }},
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
    {GLSLstd450RoundEven, [](In x) { return x[0].exact(std::nearbyint(x[0].value)); }},
    {GLSLstd450Trunc, [](In x) { return x[0].exact(std::trunc(x[0].value)); }},
    {GLSLstd450Floor, [](In x) { return x[0].exact(std::floor(x[0].value)); }},
    {GLSLstd450Ceil, [](In x) { return x[0].exact(std::ceil(x[0].value)); }},
    {GLSLstd450Fract, [](In x) { return x[0] - x[0].exact(std::floor(x[0].value)); }},
    {GLSLstd450FAbs, [](In x) { return x[0].exact(std::fabs(x[0].value)); }},
    {GLSLstd450FSign, [](In x) { return x[0].exact(x[0].value == 0 ? 0 : std::copysign(1.0, x[0].value)); }},
    // The F and N forms differ only for a NaN, which is inexact.
    {GLSLstd450FMin, minimum},
    {GLSLstd450NMin, minimum},
    {GLSLstd450FMax, maximum},
    {GLSLstd450NMax, maximum},
    {GLSLstd450FClamp, [](In x) { return clamp(x[0], x[1], x[2]); }},
    {GLSLstd450NClamp, [](In x) { return clamp(x[0], x[1], x[2]); }},
    {GLSLstd450FMix, [](In x) { return (x[0] * (x[2].constant(1) - x[2])) + (x[1] * x[2]); }},
    {GLSLstd450Step, [](In x) { return x[0].exact(x[1].value < x[0].value ? 0 : 1, x[1].marks); }},
    {GLSLstd450SmoothStep, smooth_step},
    {GLSLstd450Fma, [](In x) { return (x[0] * x[1]) + x[2]; }},
    {GLSLstd450Ldexp, scale},
    {GLSLstd450Sqrt, [](In x) { return square_root(x[0]); }},
    {GLSLstd450InverseSqrt, [](In x) { return x[0].approximate(1 / std::sqrt(x[0].value)); }},
    {GLSLstd450Radians, [](In x) { return x[0].approximate(x[0].value * std::numbers::pi / 180); }},
    {GLSLstd450Degrees, [](In x) { return x[0].approximate(x[0].value * 180 / std::numbers::pi); }},
    {GLSLstd450Atan2, [](In x) { return x[0].approximate(std::atan2(x[0].value, x[1].value), x[1].marks); }},
    {GLSLstd450Pow, [](In x) { return x[0].approximate(std::pow(x[0].value, x[1].value), x[1].marks); }},
    {GLSLstd450Sin, [](In x) { return x[0].approximate(std::sin(x[0].value)); }},
    {GLSLstd450Cos, [](In x) { return x[0].approximate(std::cos(x[0].value)); }},
    {GLSLstd450Tan, [](In x) { return x[0].approximate(std::tan(x[0].value)); }},
    {GLSLstd450Asin, [](In x) { return x[0].approximate(std::asin(x[0].value)); }},
    {GLSLstd450Acos, [](In x) { return x[0].approximate(std::acos(x[0].value)); }},
    {GLSLstd450Atan, [](In x) { return x[0].approximate(std::atan(x[0].value)); }},
    {GLSLstd450Sinh, [](In x) { return x[0].approximate(std::sinh(x[0].value)); }},
    {GLSLstd450Cosh, [](In x) { return x[0].approximate(std::cosh(x[0].value)); }},
    {GLSLstd450Tanh, [](In x) { return x[0].approximate(std::tanh(x[0].value)); }},
    {GLSLstd450Asinh, [](In x) { return x[0].approximate(std::asinh(x[0].value)); }},
    {GLSLstd450Acosh, [](In x) { return x[0].approximate(std::acosh(x[0].value)); }},
    {GLSLstd450Atanh, [](In x) { return x[0].approximate(std::atanh(x[0].value)); }},
    {GLSLstd450Exp, [](In x) { return x[0].approximate(std::exp(x[0].value)); }},
    {GLSLstd450Log, [](In x) { return x[0].approximate(std::log(x[0].value)); }},
    {GLSLstd450Exp2, [](In x) { return x[0].approximate(std::exp2(x[0].value)); }},
    {GLSLstd450Log2, [](In x) { return x[0].approximate(std::log2(x[0].value)); }},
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
  return look_up(table, instruction);
}

} // namespace ravel::spirv::evaluator
