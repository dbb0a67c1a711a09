#pragma once

#include "oracles/emulator/lanes.h"

#include <algorithm>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace ravel::amdgpu {

// An ALU instruction is one table row: its names in every generation, and a function on one lane's values. The
// function's signature gives the operands. A `bool` is SCC in a scalar row, and a lane's bit of a mask in a vector row.

/// A result with its carry or overflow.
template <class T>
struct Flagged {
  T bits;
  bool flag;
};

/// Which bits of a result are undefined when some bits of its sources are. A rule may err towards undefined: that
/// costs a second run with other junk, never a false report.
enum class Spread : uint8_t {
  /// The bits that change when the undefined bits do. This is exact for moves, selects, logic, and shifts by a defined
  /// count.
  Bits,
  /// The lowest undefined bit and all above it, as in a sum or a product.
  Upward,
  All,
};

/// How a scalar row uses SCC and its destination, beyond what its signature says.
enum class Form : uint8_t {
  Plain,
  /// SCC tells whether the result is not zero.
  Tests,
  /// The destination is also the first source.
  Updates,
};

struct SourceType {
  uint8_t bits = 0;
  bool is_signed = false;
  bool is_float = false;
};

constexpr size_t max_sources = 4;
using Sources = std::array<uint64_t, max_sources>;

struct LaneInputs {
  std::array<const uint32_t*, max_sources> low;
  std::array<const uint32_t*, max_sources> high;
};

struct AluRow {
  /// The row's names, with blanks between them. `NAME:clamp` is the form with that modifier.
  std::string_view names;
  Spread spread = Spread::All;
  Form form = Form::Plain;
  uint8_t arity = 0;
  std::array<SourceType, max_sources> sources;
  /// This is 0 for a compare.
  uint8_t result_bits = 0;
  bool has_flag = false;
  /// Whether the row reads or makes floats. Such a row serves both the scalar and the vector unit, one lane at a time.
  bool is_float = false;
  bool result_is_float = false;
  /// Whether the row's result is a word that holds two halves.
  bool result_is_halves = false;
  bool reads_denormals = false;
  /// The width of the floats whose rounding mode it follows, or 0.
  uint8_t rounding_bits = 0;
  /// How far the hardware's result may be from the row's, in units in the last place.
  uint32_t error_ulps = 0;
  Flagged<uint64_t> (*one)(const Sources&) = nullptr;
  /// Computes every lane, active or not, and returns the flags. Null in a scalar row and in a float row.
  LaneMask (*many)(const LaneInputs&, uint32_t* low, uint32_t* high, uint32_t lanes) = nullptr;
};

std::span<const AluRow> scalar_rows();
std::span<const AluRow> vector_rows();
std::span<const AluRow> element_rows();
std::span<const AluRow> compare_rows();
std::span<const AluRow> float_rows();
std::span<const AluRow> conversion_rows();
std::span<const AluRow> approximate_rows();
/// The rows of every family.
std::vector<const AluRow*> alu_rows();
/// The row that has this name, or null.
const AluRow* find_alu_row(std::string_view name);

/// The undefined bits of a row's result, and whether its flag is undefined.
Flagged<uint64_t> undefined_result(const AluRow& row, const Sources& bits, Sources undefined);

namespace rows {

using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;

template <class T>
constexpr uint8_t width = std::is_same_v<T, bool> ? 1 : 8 * sizeof(T);

template <class T>
struct Returns {
  static constexpr uint8_t bits = width<T>;
  static constexpr bool has_flag = false;
  static Flagged<u64> widen(T value) { return {static_cast<std::make_unsigned_t<T>>(value), false}; }
};
template <class T>
struct Returns<Flagged<T>> {
  static constexpr uint8_t bits = width<T>;
  static constexpr bool has_flag = true;
  static Flagged<u64> widen(Flagged<T> value) { return {Returns<T>::widen(value.bits).bits, value.flag}; }
};
template <>
struct Returns<bool> {
  static constexpr uint8_t bits = 0;
  static constexpr bool has_flag = true;
  static Flagged<u64> widen(bool value) { return {0, value}; }
};

template <class Function, class Result, class Positions, class... Parameters>
struct Adapter;

template <class Function, class Result, size_t... N, class... Parameters>
struct Adapter<Function, Result, std::index_sequence<N...>, Parameters...> {
  using Out = Returns<Result>;

  static Flagged<u64> one(const Sources& sources) {
    return Out::widen(Function{}(static_cast<Parameters>(sources[N])...));
  }

  template <class T>
  static T lane_value(const u32* low, const u32* high, size_t lane) {
    if constexpr (width<T> == 64)
      return static_cast<T>(low[lane] | (u64{high[lane]} << 32));
    else
      return static_cast<T>(low[lane]);
  }

  static LaneMask many(const LaneInputs& inputs, u32* __restrict low, u32* __restrict high, u32 lanes) {
    const LaneInputs in = inputs;
    LaneMask flags = 0;
    for (size_t base = 0; base < lanes; base += chunk_lanes) {
      u32 chunk = 0;
      for (size_t n = 0; n < chunk_lanes; ++n) {
        const auto out = Out::widen(Function{}(lane_value<Parameters>(in.low[N], in.high[N], base + n)...));
        if constexpr (Out::bits > 0)
          low[base + n] = static_cast<u32>(out.bits);
        if constexpr (Out::bits > 32)
          high[base + n] = static_cast<u32>(out.bits >> 32);
        chunk |= lane_bits[n] & -u32{out.flag};
      }
      flags |= LaneMask{chunk} << base;
    }
    return flags;
  }
};

template <bool IsVector, class Function, class Result, class... Parameters>
constexpr AluRow make_row(std::string_view names, Spread spread, Form form, Result (*)(Parameters...)) {
  using Adapted = Adapter<Function, Result, std::index_sequence_for<Parameters...>, Parameters...>;
  AluRow row{.names = names,
             .spread = spread,
             .form = form,
             .arity = sizeof...(Parameters),
             .sources = {SourceType{width<Parameters>, std::is_signed_v<Parameters>}...},
             .result_bits = Returns<Result>::bits,
             .has_flag = Returns<Result>::has_flag,
             .one = Adapted::one};
  if constexpr (IsVector)
    row.many = Adapted::many;
  return row;
}

template <class Function>
constexpr AluRow scalar(std::string_view names, Spread spread, Form form, Function function) {
  return make_row<false, Function>(names, spread, form, +function);
}

template <class Function>
constexpr AluRow vector(std::string_view names, Spread spread, Function function) {
  return make_row<true, Function>(names, spread, Form::Plain, +function);
}

// Helpers that the families of rows share.

template <class T>
constexpr T saturate(i64 exact) {
  return static_cast<T>(std::clamp<i64>(exact, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

constexpr Flagged<u32> add_with_carry(u32 a, u32 b, bool carry) {
  const u32 sum = a + b + u32{carry};
  return {sum, (((a & b) | ((a | b) & ~sum)) >> 31) != 0};
}

constexpr Flagged<u32> subtract_with_borrow(u32 a, u32 b, bool borrow) {
  const u32 difference = a - b - u32{borrow};
  return {difference, (((~a & b) | ((~a | b) & difference)) >> 31) != 0};
}

/// `count` bits from `offset` on, extended as T is. A field that runs off the top ends there.
template <class T>
constexpr T bit_field(T value, u32 offset, u32 count) {
  if (count == 0)
    return 0;
  const u32 spare = count < width<T> ? width<T> - count : 0;
  return static_cast<T>(static_cast<std::make_unsigned_t<T>>(value >> offset) << spare) >> spare;
}

template <class T>
constexpr T reverse_bits(T x) {
  constexpr T ones = ~T{0};
  x = ((x >> 1) & (ones / 3)) | ((x & (ones / 3)) << 1);
  x = ((x >> 2) & (ones / 5)) | ((x & (ones / 5)) << 2);
  x = ((x >> 4) & (ones / 17)) | ((x & (ones / 17)) << 4);
  return std::byteswap(x);
}

// The searches give -1 when they find nothing.

template <class T>
constexpr u32 leading_zeros(T x) {
  return x == 0 ? ~0U : static_cast<u32>(std::countl_zero(x));
}
template <class T>
constexpr u32 trailing_zeros(T x) {
  return x == 0 ? ~0U : static_cast<u32>(std::countr_zero(x));
}
template <class T>
constexpr u32 leading_signs(T x) {
  return leading_zeros(static_cast<std::make_unsigned_t<T>>(x < 0 ? ~x : x));
}

} // namespace rows
} // namespace ravel::amdgpu
