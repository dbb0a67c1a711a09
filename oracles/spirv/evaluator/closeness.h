#pragma once

#include "oracles/spirv/evaluator/cell.h"

#include <span>

// Whether two results can both be right, by the marks and the errors of their words.

namespace ravel::spirv::evaluator {

enum class Closeness : uint8_t {
  /// They are equal, or are floats that are as near as their errors demand, and near enough for that to mean something.
  Agree,
  /// They differ, and too little is known of the word to call that right or wrong.
  Open,
  Wrong,
};

/// Compares the words at one position, which may be part of a double. Anything agrees with an undefined expectation.
Closeness closeness(std::span<const Cell> expected, std::span<const Cell> actual, size_t position);

/// Whether a word that differed by much would be called wrong.
bool is_pinned_down(const Cell& word);

/// The word `chosen`, with its marks and its error widened to allow for a choice that could also have given `other`.
Cell either(Cell chosen, const Cell& other, Marks choice);

} // namespace ravel::spirv::evaluator
