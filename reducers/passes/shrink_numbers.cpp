// Makes a constant, a copy's spelling or an input word 0, or else 1, or else its low byte.
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

Edits shrink_numbers(const Case& subject, const Profile& /*profile*/) {
  Edits edits;
  // Large inputs are left until the rest has shrunk: each word costs a try.
  constexpr size_t max_words = 64;
  const auto to_zero = +[](uint64_t) -> uint64_t { return 0; };
  const auto to_one = +[](uint64_t) -> uint64_t { return 1; };
  const auto to_byte = +[](uint64_t number) -> uint64_t { return number & 0xff; };
  for (const auto shrink : {to_zero, to_one, to_byte}) {
    for (const Site site : all_blocks(subject))
      for (size_t position = 0; const Instruction& instruction : site.block_in(subject).instructions) {
        if (const uint64_t smaller = shrink(instruction.immediate);
            (instruction.op == Op::Const || instruction.op == Op::Copy) && smaller < instruction.immediate)
          edits.emplace_back([=](Case& edited) { site.block_in(edited).instructions[position].immediate = smaller; });
        ++position;
      }
    for (const auto table : {&Inputs::uniform, &Inputs::per_lane}) {
      const std::vector<uint32_t>& words = subject.inputs.*table;
      for (size_t n = 0; n < words.size() && words.size() <= max_words; ++n)
        if (const auto smaller = static_cast<uint32_t>(shrink(words[n])); smaller < words[n])
          edits.emplace_back([=](Case& edited) { (edited.inputs.*table)[n] = smaller; });
    }
  }
  return edits;
}

} // namespace ravel::reducers
