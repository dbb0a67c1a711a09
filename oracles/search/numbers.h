#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ravel::search {

/// How a program reads some bytes. An integer has 1, 2, 4 or 8 bytes, and an IEEE float 2, 4 or 8.
struct Scalar {
  uint8_t bytes = 4;
  bool is_float = false;

  uint64_t mask() const { return bytes >= 8 ? ~uint64_t{0} : (uint64_t{1} << (8 * bytes)) - 1; }
  bool operator==(const Scalar&) const = default;
};

/// A kind of numbers. None has denormal floats, and only `Edges` and `Mixed` aim at infinities and NaNs.
enum class Style : uint8_t {
  Zeros,
  /// The numbers 0 and 1.
  Flags,
  /// The numbers 1 to 8. Floats are whole and of either sign, so that their sums and products are exact.
  Small,
  /// Each element's own position, shuffled within runs of 16 unless the seed is 0. No two are equal.
  Indices,
  /// Integers from 16 to 255, and floats of full precision from 1/4 to 64, of either sign.
  Ordinary,
  /// Any integer, and floats over half the range of exponents.
  Bits,
  /// Limits of types, powers of two, and their neighbours.
  Edges,
  /// One of the other styles for each element, and small negative integers.
  Mixed,
  /// As `Ordinary`, but floats are between 0 and 1, as colours and coordinates are.
  Fractions,
};
constexpr uint32_t style_count = 9;

/// The bits of the element at a position. They depend on nothing but the arguments.
uint64_t make_number(Scalar scalar, Style style, uint64_t seed, uint64_t position);

/// A float's bits, rounded towards zero. A number too small to be normal becomes zero.
uint64_t float_bits(double number, uint8_t bytes);
double float_value(uint64_t bits, uint8_t bytes);
/// The number that is `distance` steps above another. An integer steps by 1, and wraps. A float steps by 1 or by a
/// sixteenth of its magnitude, whichever is more.
uint64_t moved(Scalar scalar, uint64_t bits, int distance);
/// The same number in another type. An integer counts as signed.
uint64_t converted(uint64_t bits, Scalar from, Scalar to);

/// The name of a scalar, as in `i32` and `f16`.
std::string name(Scalar scalar);
std::optional<Scalar> find_scalar(std::string_view text);
std::string_view name(Style style);
std::optional<Style> find_style(std::string_view text);

} // namespace ravel::search
