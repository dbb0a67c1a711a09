#include "ir/floats.h"

#include "support/half.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace ravel::ir {
namespace {

/// The bits of the significand, with the one that is not stored.
int precision(Type type) { return bit_width(type) == 16 ? 11 : bit_width(type) == 32 ? 24 : 53; }

bool is_subnormal(uint64_t bits, Type type) {
  const uint64_t size = bits & ~sign_bit(type);
  return size != 0 && size >> (precision(type) - 1) == 0;
}

/// The two bounds of an exact float.
struct Span {
  double reach = 1;
  int fraction_bits = 0;

  static Span of(const Cell& cell) { return {cell.reach, cell.fraction_bits}; }
  static Span of(double value) {
    Span span{std::max(std::fabs(value), 1.0)};
    while (span.fraction_bits <= 64 && std::isfinite(value) && value != std::floor(value)) {
      value *= 2;
      ++span.fraction_bits;
    }
    return span;
  }
  Span operator+(Span other) const { return {reach + other.reach, std::max(fraction_bits, other.fraction_bits)}; }
  Span operator*(Span other) const { return {reach * other.reach, fraction_bits + other.fraction_bits}; }
  Span widened_to(Span other) const {
    return {std::max(reach, other.reach), std::max(fraction_bits, other.fraction_bits)};
  }
  /// Whether the type holds every term exactly. Vulkan promises doubles only the precision of floats, hence the 24
  /// bits.
  bool fits(Type type) const {
    return std::ldexp(reach, fraction_bits) < std::ldexp(1.0, std::min(precision(type), 24));
  }
};

std::optional<Cell> make(const FloatRules& rules, double value, Span span, Type type) {
  const uint64_t bits = float_bits(value, type);
  if (rules.ieee ? is_subnormal(bits, type) : !std::isfinite(value) || !span.fits(type))
    return std::nullopt;
  if (rules.ieee)
    return Cell{bits};
  const auto reach = static_cast<float>(span.reach);
  return Cell{bits, reach < span.reach ? std::nextafter(reach, HUGE_VALF) : reach,
              static_cast<uint8_t>(span.fraction_bits)};
}

std::optional<Cell> from_integer(const FloatRules& rules, auto integer, Span carried, Type type) {
  // The integer goes straight to `float`: by way of a double, a large one would be rounded twice.
  const double value = bit_width(type) == 32 ? static_cast<float>(integer) : static_cast<double>(integer);
  return make(rules, value, Span::of(value).widened_to(carried), type);
}

/// Converts a float to an integer. IEEE floats saturate, and a NaN gives 0. An exact float must be in range.
std::optional<Cell> to_integer(const FloatRules& rules, double value, bool is_signed, Type type) {
  const double end = std::ldexp(1.0, static_cast<int>(bit_width(type)) - (is_signed ? 1 : 0));
  if (value >= (is_signed ? -end : 0) && value < end)
    return Cell{(is_signed ? static_cast<int64_t>(value) : static_cast<uint64_t>(value)) & bit_mask(type)};
  if (!rules.ieee)
    return std::nullopt;
  const uint64_t least = is_signed ? sign_bit(type) : 0;
  return Cell{std::isnan(value) ? 0 : value < 0 ? least : least ^ bit_mask(type)};
}

} // namespace

double float_value(uint64_t bits, Type type) {
  if (bit_width(type) == 16)
    return from_half(static_cast<uint16_t>(bits));
  return bit_width(type) == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

uint64_t float_bits(double value, Type type) {
  // Hosts differ in the sign of the NaN that they make.
  value = std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
  if (bit_width(type) == 16)
    return to_half(value);
  return bit_width(type) == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

std::optional<Cell> FloatRules::constant(uint64_t bits, Type type) const {
  const double value = float_value(bits, type);
  // Of the NaNs, only the usual quiet one survives this round trip, so no other can be a constant.
  return float_bits(value, type) == bits ? make(*this, value, Span::of(value), type) : std::nullopt;
}

std::optional<Cell> FloatRules::from_bits(uint64_t bits, Type type) const {
  return std::isnan(float_value(bits, type)) ? std::nullopt : constant(bits, type);
}

bool FloatRules::has_fixed_bits(const Cell& value, Type type) const {
  return ieee ? !std::isnan(float_value(value.bits, type)) : float_value(value.bits, type) != 0;
}

// Ops are computed in doubles. A double has more than twice the digits of the narrower types, so rounding its result a
// second time still gives the correctly rounded one.
std::optional<Cell> FloatRules::compute(Op op, std::span<const Cell> operands, Type from, Type to) const {
  if (op == Op::SToF)
    return from_integer(*this, sign_extend(operands[0].bits, from), Span::of(operands[0]), to);
  if (op == Op::UToF)
    return from_integer(*this, operands[0].bits, Span::of(operands[0]), to);

  const Cell& second = operands[std::min<size_t>(1, operands.size() - 1)];
  const double a = float_value(operands[0].bits, from);
  const double b = float_value(second.bits, from);
  const double c = float_value(operands.back().bits, from);
  const Span of_a = Span::of(operands[0]);
  const Span of_b = Span::of(second);
  const auto real = [&](double value, Span span) { return make(*this, value, span, to); };
  const auto whole = [&](double value) { return real(value, Span::of(value).widened_to(of_a)); };
  // A driver may move a term from one side of a comparison to the other, so the sum of the two sides must be exact.
  const auto truth = [&](bool holds) {
    return ieee || (of_a + of_b).fits(from) ? std::optional(Cell{holds}) : std::nullopt;
  };
  const auto choice = [&](bool first) {
    const bool open = ieee && a == b && std::signbit(a) != std::signbit(b);
    return open ? std::nullopt : std::optional(first || std::isnan(b) ? operands[0] : second);
  };
  switch (op) {
  case Op::FAdd:
    return real(a + b, of_a + of_b);
  case Op::FSub:
    return real(a - b, of_a + of_b);
  case Op::FMul:
    return real(a * b, of_a * of_b);
  case Op::Fma:
    return real(bit_width(to) == 32 ? std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c))
                                    : std::fma(a, b, c),
                (of_a * of_b) + Span::of(operands.back()));
  case Op::FDiv:
    return real(a / b, {});
  case Op::FSqrt:
    return real(std::sqrt(a), {});
  case Op::FNeg:
    return real(-a, of_a);
  case Op::FAbs:
    return real(std::fabs(a), of_a);
  case Op::FConvert:
    return real(a, of_a);
  case Op::FMin:
    return choice(a < b);
  case Op::FMax:
    return choice(a > b);
  case Op::FFloor:
    return whole(std::floor(a));
  case Op::FCeil:
    return whole(std::ceil(a));
  case Op::FTrunc:
    return whole(std::trunc(a));
  case Op::FRound:
    return whole(std::nearbyint(a));
  case Op::FEq:
    return truth(a == b);
  case Op::FNe:
    return truth(a != b);
  case Op::FLt:
    return truth(a < b);
  case Op::FLe:
    return truth(a <= b);
  case Op::FToS:
  case Op::FToU: {
    const auto integer = to_integer(*this, a, op == Op::FToS, to);
    return integer ? std::optional(integer->with_bounds_of(operands[0])) : std::nullopt;
  }
  default:
    std::unreachable();
  }
}

} // namespace ravel::ir
