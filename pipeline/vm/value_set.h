#pragma once

#include "ir/program.h"

#include <algorithm>
#include <bit>
#include <span>

namespace ravel::vm {

/// A sparse set of bits. Values that live long are mostly defined together, so few words hold them.
class ValueSet {
public:
  static constexpr uint32_t word_values = 64;
  struct Word {
    uint32_t number = 0;
    uint64_t bits = 0;
  };
  static Word word_of(ir::ValueId value) {
    return {index(value) / word_values, uint64_t{1} << (index(value) % word_values)};
  }

  /// Adds the values of one word, and returns whether the set grew. Words must be added in rising order.
  bool add(Word word) {
    if (word.bits == 0)
      return false;
    if (words_.empty() || words_.back().number != word.number)
      words_.push_back({word.number});
    const uint64_t before = words_.back().bits;
    return (words_.back().bits |= word.bits) != before;
  }

  bool contains(ir::ValueId value) const {
    const Word wanted = word_of(value);
    const auto found = std::ranges::lower_bound(words_, wanted.number, {}, &Word::number);
    return found != words_.end() && found->number == wanted.number && (found->bits & wanted.bits) != 0;
  }

  std::span<const Word> words() const { return words_; }

  /// Visits the values of a word in rising order.
  static void for_each(Word word, auto&& visit) {
    for (; word.bits != 0; word.bits &= word.bits - 1)
      visit(id_at<ir::ValueId>((word.number * word_values) + std::countr_zero(word.bits)));
  }
  void for_each(auto&& visit) const {
    for (const Word word : words_)
      for_each(word, visit);
  }

private:
  std::vector<Word> words_;
};

} // namespace ravel::vm
