#include "oracles/spirv/evaluator/closeness.h"

#include "oracles/spirv/evaluator/real.h"

#include <cmath>

namespace ravel::spirv::evaluator {
namespace {

/// A float that is further off than this share of its size, or of 1, has not been checked, whatever its error allows.
constexpr double near_with_bound = 0x1p-6;
/// The limit for a float whose error has no bound, as a share of its size alone.
constexpr double near_without_bound = 0x1p-10;

bool is_inexact(const Cell& word) { return has_any(word.marks, Marks::Inexact); }
double error_of(const Cell& word) { return is_inexact(word) ? word.error : 0; }

Closeness of_floats(uint32_t width, uint64_t expected_bits, uint64_t actual_bits, double error) {
  const double expected = decode(width, expected_bits);
  const double actual = decode(width, actual_bits);
  if (expected_bits == actual_bits || (std::isnan(expected) && std::isnan(actual)))
    return Closeness::Agree;
  const double apart = std::fabs(expected - actual);
  if (std::isfinite(error) && !(apart <= error))
    return Closeness::Wrong;
  const double near = std::isfinite(error) ? near_with_bound * std::max(std::fabs(expected), 1.0)
                                           : near_without_bound * std::fabs(expected);
  return apart <= near && std::isfinite(apart) ? Closeness::Agree : Closeness::Open;
}

/// How to read two words as floats. Only an inexact word needs to say how it is read.
Holds common_reading(const Cell& a, const Cell& b) {
  if (is_inexact(a) && is_inexact(b))
    return a.holds == b.holds ? a.holds : Holds::Unknown;
  return is_inexact(a) ? a.holds : b.holds;
}

Closeness of_doubles(std::span<const Cell> expected, std::span<const Cell> actual, size_t low) {
  if (low >= expected.size() - 1 || common_reading(expected[low], actual[low]) != Holds::LowOfDouble ||
      common_reading(expected[low + 1], actual[low + 1]) != Holds::HighOfDouble)
    return Closeness::Open;
  const auto bits = [&](std::span<const Cell> words) {
    return words[low].bits | (uint64_t{words[low + 1].bits} << 32);
  };
  const auto error = [&](std::span<const Cell> words) {
    return std::max(error_of(words[low]), error_of(words[low + 1]));
  };
  return of_floats(64, bits(expected), bits(actual), error(expected) + error(actual));
}

} // namespace

Closeness closeness(std::span<const Cell> expected, std::span<const Cell> actual, size_t position) {
  const Cell& a = expected[position];
  const Cell& b = actual[position];
  if (a.bits == b.bits || is_undefined(a.marks))
    return Closeness::Agree;
  if (!is_inexact(a) && !is_inexact(b)) {
    constexpr uint32_t sign_bits = 0x8000'8000;
    return has_any(a.marks | b.marks, Marks::OpenSign) && ((a.bits ^ b.bits) & ~sign_bits) == 0 ? Closeness::Agree
                                                                                                : Closeness::Wrong;
  }
  const double error = error_of(a) + error_of(b);
  switch (common_reading(a, b)) {
  case Holds::Halves:
    return std::max(of_floats(16, a.bits & 0xffff, b.bits & 0xffff, error),
                    of_floats(16, a.bits >> 16, b.bits >> 16, error));
  case Holds::Single:
    return of_floats(32, a.bits, b.bits, error);
  case Holds::LowOfDouble:
    return of_doubles(expected, actual, position);
  case Holds::HighOfDouble:
    return of_doubles(expected, actual, position - 1);
  case Holds::Unknown:
    break;
  }
  return Closeness::Open;
}

bool is_pinned_down(const Cell& word) {
  if (!is_inexact(word) || has_any(word.marks, Marks::Undefined))
    return !has_any(word.marks, Marks::Undefined);
  const double size = word.holds == Holds::Single ? std::fabs(decode(32, word.bits)) : word.mass;
  return word.holds != Holds::Unknown && std::isfinite(word.error) &&
         word.error <= 4 * near_with_bound * std::max(size, 1.0);
}

Cell either(Cell chosen, const Cell& other, Marks choice) {
  if (!has_any(choice, Marks::Inexact)) {
    chosen.marks |= choice;
    return chosen;
  }
  const Holds reading = is_inexact(chosen) || is_inexact(other) ? common_reading(chosen, other) : Holds::Unknown;
  const bool is_alike = reading == Holds::Single || (chosen.bits == other.bits && reading == Holds::Halves);
  const double apart = reading == Holds::Single ? std::fabs(decode(32, chosen.bits) - decode(32, other.bits)) : 0;
  const double error = std::max(error_of(chosen), error_of(other) + apart) * (1 + 0x1p-22);
  const bool is_bounded =
      is_alike && apart < 0x1p126 && error < 0x1p126 && !has_any(choice | other.marks, Marks::Undefined);
  chosen.error = is_bounded ? static_cast<float>(error) : unbounded;
  chosen.holds = reading != Holds::Unknown ? reading : chosen.holds;
  chosen.marks |= choice;
  return chosen;
}

} // namespace ravel::spirv::evaluator
