#pragma once

// What float rows are written with. A row is a function of `Half`, `float` and `double`, in the host's arithmetic. It
// knows nothing of modifiers, nor of the wave's mode for denormals: `float_unit.h` applies those round it.

#include "oracles/emulator/alu.h"
#include "support/half.h"

#include <cmath>
#include <limits>

namespace ravel::amdgpu::rows {

/// A half-precision float. Arithmetic on halves is done in doubles, which are wide enough that rounding twice is the
/// same as rounding once.
struct Half {
  // NOLINTBEGIN(*-explicit-constructor,*-explicit-conversions): it is to be used as the built-in floats are.
  Half(double value) : bits(to_half(value)) {}
  operator double() const { return from_half(bits); }
  // NOLINTEND(*-explicit-constructor,*-explicit-conversions)

  u16 bits;
};

/// As a row's last parameter this is not an operand, but tells whether the wave is in IEEE mode.
enum class Ieee : uint8_t { Off, On };

template <class T>
constexpr bool is_float = std::is_floating_point_v<T> || std::is_same_v<T, Half>;
template <class T>
constexpr bool is_float<Flagged<T>> = is_float<T>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>;

template <class T>
T from_bits(u64 bits) {
  if constexpr (is_float<T>)
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  else
    return static_cast<T>(bits);
}

template <class T>
  requires std::is_floating_point_v<T> || std::is_same_v<T, Half>
struct Returns<T> {
  static constexpr uint8_t bits = width<T>;
  static constexpr bool has_flag = false;
  static Flagged<u64> widen(T value) { return {std::bit_cast<BitsOf<T>>(value), false}; }
};

/// Where the fields of a float of 16, 32 or 64 bits lie.
struct Format {
  u32 bits;

  constexpr u32 fraction_bits() const { return bits == 16 ? 10 : bits == 32 ? 23 : 52; }
  constexpr u64 sign() const { return u64{1} << (bits - 1); }
  constexpr u64 infinity() const { return (sign() - 1) & ~low_bits(fraction_bits()); }
  constexpr u64 quiet() const { return u64{1} << (fraction_bits() - 1); }
  /// A denormal becomes the zero of its sign.
  constexpr u64 flushed(u64 value) const { return (value & infinity()) == 0 ? value & sign() : value; }
};

template <class T>
T flushed(T value) {
  return from_bits<T>(Format{width<T>}.flushed(std::bit_cast<BitsOf<T>>(value)));
}

template <class T>
bool is_nan(T value) {
  return std::isnan(static_cast<double>(value));
}

template <class T>
T quieted(T nan) {
  return from_bits<T>(std::bit_cast<BitsOf<T>>(nan) | Format{width<T>}.quiet());
}

template <class Function, class Result, class... Parameters>
constexpr AluRow make_real(std::string_view names, Function /*function*/, Result (* /*signature*/)(Parameters...)) {
  return {.names = names,
          .arity = (0 + ... + !std::is_same_v<Parameters, Ieee>),
          .sources = {SourceType{width<Parameters>, std::is_signed_v<Parameters> && !is_float<Parameters>,
                                 is_float<Parameters>}...},
          .result_bits = Returns<Result>::bits,
          .has_flag = Returns<Result>::has_flag,
          .is_float = true,
          .result_is_float = is_float<Result>,
          .rounding_bits = is_float<Result> ? Returns<Result>::bits : uint8_t{0},
          .one = [](const Sources& sources) {
            return [&]<size_t... N>(std::index_sequence<N...>) {
              return Returns<Result>::widen(Function{}(from_bits<Parameters>(sources[N])...));
            }(std::index_sequence_for<Parameters...>{});
          }};
}

template <class Function>
constexpr AluRow real(std::string_view names, Function function) {
  return make_real(names, function, +function);
}

/// Makes a float row of a named function.
template <auto Function>
constexpr AluRow real(std::string_view names) {
  return make_real(names, [](auto... sources) { return Function(sources...); }, Function);
}

/// Marks a row that reads denormals as they are, whatever the wave's mode.
constexpr AluRow unflushed(AluRow row) {
  row.reads_denormals = true;
  return row;
}

constexpr AluRow two_halves(AluRow row) {
  row.result_is_halves = true;
  return row;
}

/// Marks a row whose result is not a float, but is rounded as floats of this width are.
constexpr AluRow rounding_as(uint8_t bits, AluRow row) {
  row.rounding_bits = bits;
  return row;
}

/// Marks a row that gives the exactly rounded result, which the hardware may miss by `ulps` units in the last place.
constexpr AluRow within(u32 ulps, AluRow row) {
  row.error_ulps = ulps;
  return row;
}

} // namespace ravel::amdgpu::rows
