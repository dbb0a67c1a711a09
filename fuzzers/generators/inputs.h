#pragma once

#include "fuzzers/generators/swarm.h"

namespace ravel::fuzzers {

/// A constraint on what an input word may hold: `base`, plus any value of the bits in `mask`.
struct Word {
  uint32_t base = 0;
  uint32_t mask = ~0U;
  /// Whether the word should often be an extreme value. That suits data for arithmetic, where no branch depends on the
  /// bits being well mixed.
  bool edgy = false;

  bool operator==(const Word&) const = default;
};

/// What a program asks of its inputs.
struct InputPlan {
  std::vector<Word> uniform;
  std::vector<Word> per_lane;
  /// Once there are this many words with one constraint, `reserve` shares them and adds no more.
  uint32_t most_alike = 4;
  /// The fewest uniform words, for pointers and `input_at` to reach.
  uint32_t least_uniform = 0;
  /// Whether some branches depend on uniform words alone, which makes those worth a search.
  bool uniform_branches = false;

  /// Returns the position of an input word with this constraint. It adds a new word until there are `most_alike` such
  /// words, or one if the word is fixed, and from then on picks one of them.
  uint32_t reserve(bool is_uniform, Word word, Choices& choices);
};

ir::Launch draw_launch(Choices& choices, const GeneratorOptions& options);

/// A step budget that keeps a case cheap to check: a few times round each of its instructions.
uint64_t step_budget(const ir::Program& program);

/// Fills in inputs with which every lane finishes and the lanes between them take many edges. Fails if lanes finish
/// too seldom, or if none yields where one must.
bool choose_inputs(ir::Case& subject, const InputPlan& plan, bool must_yield, Choices& choices);

} // namespace ravel::fuzzers
