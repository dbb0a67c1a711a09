#pragma once

#include <cstdint>
#include <limits>
#include <utility>

namespace ravel::spirv {

/// The reasons why another implementation could hold other bits than the evaluator does. They follow a value through
/// ops and memory.
enum class Marks : uint8_t {
  None = 0,
  /// SPIR-V gives the value no meaning, and its bits are junk.
  Undefined = 1,
  /// The value depends on a choice that Vulkan leaves open for floats. real.h lists them.
  Inexact = 2,
  /// The bits are those of a float zero, which could have the other sign.
  OpenSign = 4,
};

constexpr Marks operator|(Marks a, Marks b) {
  return static_cast<Marks>(std::to_underlying(a) | std::to_underlying(b));
}
constexpr Marks& operator|=(Marks& a, Marks b) { return a = a | b; }
constexpr bool has_any(Marks marks, Marks wanted) {
  return (std::to_underlying(marks) & std::to_underlying(wanted)) != 0;
}
constexpr Marks without(Marks marks, Marks unwanted) {
  return static_cast<Marks>(std::to_underlying(marks) & ~std::to_underlying(unwanted));
}

/// The marks of something computed from a value's bits, where the sign of a zero can change any bit.
constexpr Marks from_bits(Marks marks) { return has_any(marks, Marks::OpenSign) ? marks | Marks::Inexact : marks; }

/// Whether a value is certainly undefined. An inexact value does not count, since another rounding might have left it
/// defined.
constexpr bool is_undefined(Marks marks) { return has_any(marks, Marks::Undefined) && !has_any(marks, Marks::Inexact); }

/// The marks of a result that floats leave open. An undefined result gains no mark, whatever its junk happens to be.
constexpr Marks loosened(Marks marks) { return has_any(marks, Marks::Undefined) ? marks : marks | Marks::Inexact; }

/// How to read a word that is known to hold floats.
enum class Holds : uint8_t { Unknown, Halves, Single, LowOfDouble, HighOfDouble };

constexpr float unbounded = std::numeric_limits<float>::infinity();

/// A word of memory, or of a value.
struct Cell {
  uint32_t bits = 0;
  Marks marks = Marks::None;
  /// For a float that sums and products gave: the exponents of its `Real::reach` and its `Real::grain`.
  int8_t reach = INT8_MIN;
  int8_t grain = INT8_MAX;
  /// Unless this is `Unknown`, the fields below are those of a `Real`. GCC 12 mishandles a default value here.
  Holds holds : 3;
  uint8_t terms : 5 = 1;
  float mass = 0;
  float error = 0;

  /// Adds the marks of the value that chose this word among others, such as a select's condition.
  void chosen_by(Marks choice) {
    marks |= choice;
    if (has_any(choice, Marks::Inexact))
      error = unbounded;
  }
};

} // namespace ravel::spirv
