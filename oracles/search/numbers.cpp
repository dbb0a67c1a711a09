#include "oracles/search/numbers.h"

#include "support/hash.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace ravel::search {
namespace {

constexpr std::array<std::string_view, style_count> style_names{"zeros", "flags", "small", "indices",  "ordinary",
                                                                "bits",  "edges", "mixed", "fractions"};

struct FloatFormat {
  explicit FloatFormat(uint8_t bytes)
      : fraction_bits(bytes == 2   ? 10
                      : bytes == 4 ? 23
                                   : 52),
        sign(uint64_t{1} << ((8 * bytes) - 1)), bias(static_cast<int>(sign >> (fraction_bits + 1)) - 1) {}

  uint64_t fraction_mask() const { return (uint64_t{1} << fraction_bits) - 1; }
  uint64_t power_of_two(int exponent) const { return static_cast<uint64_t>(exponent + bias) << fraction_bits; }
  uint64_t infinity() const { return power_of_two(bias + 1); }

  int fraction_bits;
  uint64_t sign;
  int bias;
};

int64_t as_signed(uint64_t bits, uint8_t bytes) {
  const int unused = 64 - (8 * bytes);
  return static_cast<int64_t>(bits << unused) >> unused;
}

uint64_t integer_edge(uint8_t bytes, uint64_t hash) {
  // These powers matter because instructions split a word into bytes and halves, and multiply 24 bits of it.
  constexpr std::array<uint64_t, 12> powers{0, 1, 5, 7, 8, 15, 16, 23, 24, 31, 32, 63};
  const uint64_t width = uint64_t{8} * bytes;
  const uint64_t kind = hash % 8;
  const uint64_t power = kind == 0 ? width - 1 : kind == 1 ? (hash >> 8) : powers[(hash >> 8) % powers.size()];
  const uint64_t near = (uint64_t{1} << (power % width)) + std::array<uint64_t, 4>{0, 0, ~0ULL, 1}[(hash >> 24) % 4];
  return (hash >> 32) % 3 == 0 ? -near : near;
}

uint64_t float_edge(uint8_t bytes, uint64_t hash) {
  const FloatFormat format(bytes);
  const auto power = [&](int exponent) { return format.power_of_two(std::min(exponent, format.bias)); };
  const std::array<uint64_t, 16> edges{0,
                                       power(0),
                                       power(0) - 1,
                                       power(0) + 1,
                                       power(-1),
                                       power(-1) - 1,
                                       float_bits(1.5, bytes),
                                       float_bits(2.5, bytes),
                                       float_bits(255, bytes),
                                       power(format.fraction_bits) + 1,
                                       power(31) - 1,
                                       power(32),
                                       power(1 - format.bias),
                                       format.infinity() - 1,
                                       format.infinity(),
                                       format.infinity() | (uint64_t{1} << (format.fraction_bits - 1))};
  return edges[hash % edges.size()] | ((hash >> 8) % 2 == 0 ? 0 : format.sign);
}

uint64_t float_between(uint8_t bytes, int least_exponent, int exponents, uint64_t hash) {
  const FloatFormat format(bytes);
  const int exponent = least_exponent + static_cast<int>(scramble(hash) % static_cast<uint64_t>(exponents));
  return (hash >> 63 == 0 ? 0 : format.sign) | format.power_of_two(exponent) | (hash & format.fraction_mask());
}

uint64_t whole(Scalar scalar, int64_t number) {
  return scalar.is_float ? float_bits(static_cast<double>(number), scalar.bytes) : static_cast<uint64_t>(number);
}

uint64_t unmasked_number(Scalar scalar, Style style, uint64_t seed, uint64_t position) {
  const uint64_t hash = hash_combine(seed, position);
  const auto small = static_cast<int64_t>(1 + (hash % 8));
  switch (style) {
  case Style::Zeros:
    return 0;
  case Style::Flags:
    return whole(scalar, small % 2);
  case Style::Small:
    return whole(scalar, scalar.is_float && (hash >> 8) % 4 == 0 ? -small : small);
  case Style::Indices:
    return whole(scalar, static_cast<int64_t>(position ^ (seed % 16)));
  case Style::Ordinary:
    return scalar.is_float ? float_between(scalar.bytes, -2, 8, hash) : 16 + (hash % 240);
  case Style::Fractions:
    return scalar.is_float ? float_bits(static_cast<double>(hash >> 11) * 0x1p-53, scalar.bytes) : 16 + (hash % 240);
  case Style::Bits: {
    if (!scalar.is_float)
      return hash;
    const int bias = FloatFormat(scalar.bytes).bias;
    return float_between(scalar.bytes, -bias / 2, bias, hash);
  }
  case Style::Edges:
    return scalar.is_float ? float_edge(scalar.bytes, hash) : integer_edge(scalar.bytes, hash);
  case Style::Mixed: {
    constexpr std::array styles{Style::Flags, Style::Small, Style::Ordinary, Style::Bits, Style::Bits, Style::Edges};
    const uint64_t choice = (hash >> 16) % (styles.size() + 1);
    return choice == styles.size() ? whole(scalar, -small) : unmasked_number(scalar, styles[choice], hash, position);
  }
  }
  std::unreachable();
}

} // namespace

uint64_t make_number(Scalar scalar, Style style, uint64_t seed, uint64_t position) {
  return unmasked_number(scalar, style, seed, position) & scalar.mask();
}

uint64_t float_bits(double number, uint8_t bytes) {
  const FloatFormat format(bytes);
  const uint64_t sign = std::signbit(number) ? format.sign : 0;
  if (std::isnan(number))
    return format.infinity() | (uint64_t{1} << (format.fraction_bits - 1));
  const int exponent = number == 0 ? -format.bias : std::ilogb(number);
  if (exponent <= -format.bias || exponent > format.bias)
    return sign | (exponent > 0 ? format.infinity() : 0);
  const auto digits = static_cast<uint64_t>(std::ldexp(std::abs(number), format.fraction_bits - exponent));
  return sign | format.power_of_two(exponent) | (digits & format.fraction_mask());
}

double float_value(uint64_t bits, uint8_t bytes) {
  const FloatFormat format(bytes);
  const int exponent = static_cast<int>((bits & (format.sign - 1)) >> format.fraction_bits) - format.bias;
  const uint64_t fraction = bits & format.fraction_mask();
  if (exponent > format.bias && fraction != 0)
    return std::numeric_limits<double>::quiet_NaN();
  const uint64_t digits = fraction | (exponent == -format.bias ? 0 : format.fraction_mask() + 1);
  const double size = exponent > format.bias ? std::numeric_limits<double>::infinity()
                                             : std::ldexp(static_cast<double>(digits),
                                                          std::max(exponent, 1 - format.bias) - format.fraction_bits);
  return (bits & format.sign) != 0 ? -size : size;
}

uint64_t moved(Scalar scalar, uint64_t bits, int distance) {
  if (!scalar.is_float || distance == 0)
    return (bits + static_cast<uint64_t>(distance)) & scalar.mask();
  // Adding 1 would not change a large float.
  const double number = float_value(bits, scalar.bytes);
  return float_bits(number + (distance * std::max(1.0, std::abs(number) / 16)), scalar.bytes);
}

uint64_t converted(uint64_t bits, Scalar from, Scalar to) {
  if (from == to)
    return bits;
  if (!from.is_float)
    return whole(to, as_signed(bits, from.bytes)) & to.mask();
  const double number = float_value(bits, from.bytes);
  if (to.is_float)
    return float_bits(number, to.bytes);
  return std::abs(number) < 0x1p63 ? static_cast<uint64_t>(static_cast<int64_t>(number)) & to.mask() : 0;
}

std::string name(Scalar scalar) { return (scalar.is_float ? "f" : "i") + std::to_string(8 * scalar.bytes); }

std::optional<Scalar> find_scalar(std::string_view text) {
  for (const Scalar scalar : {Scalar{1}, {2}, {4}, {8}, {2, true}, {4, true}, {8, true}})
    if (name(scalar) == text)
      return scalar;
  return std::nullopt;
}

std::string_view name(Style style) { return style_names[std::to_underlying(style)]; }

std::optional<Style> find_style(std::string_view text) {
  const auto found = std::ranges::find(style_names, text);
  return found == style_names.end() ? std::nullopt : std::optional(static_cast<Style>(found - style_names.begin()));
}

} // namespace ravel::search
