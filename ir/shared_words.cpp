#include "ir/shared_words.h"

#include "support/result.h"

namespace ravel::ir {

std::expected<Cell, Stop::Reason> SharedWords::access(uint32_t lane, const Question& question) {
  const Instruction& instruction = *question.instruction;
  const auto position = [&](size_t operand) { return question.operands[operand].bits & (words_.size() - 1); };
  Word& word = words_[position(0)];
  const Use how{instruction.op, static_cast<Combiner>(instruction.immediate), position(2)};
  RAVEL_LET(before, use(word, lane, how, question.operands[1]));
  if (instruction.op == Op::AtomicChain) {
    const auto scrambled = [](uint64_t bits) { return (bits * bits) ^ (bits >> chain_shift); };
    const uint64_t step =
        scrambled(combine(how.combiner, type_, before.bits, question.operands[1].bits)) - scrambled(before.bits);
    RAVEL_TRY(use(words_[how.sum], lane, {Op::Atomic}, {step & bit_mask(type_)}));
  }
  return before;
}

std::expected<Cell, Stop::Reason> SharedWords::use(Word& word, uint32_t lane, const Use& how, Cell operand) {
  if (word.phase != phase_)
    word = {word.value, phase_, lane, how};
  word.several_lanes |= lane != word.first_lane;
  word.ordered |= how != word.first_use || how.op == Op::SharedStore || how.op == Op::AtomicFetch;
  if (word.several_lanes && word.ordered)
    return std::unexpected(Stop::Reason::Race);
  if (how.op == Op::SharedStore)
    return word.value.emplace(operand);
  if (!word.value)
    return std::unexpected(Stop::Reason::Unwritten);
  const Cell before = *word.value;
  if (how.op != Op::SharedLoad)
    word.value =
        Cell{combine(how.combiner, type_, before.bits, operand.bits)}.with_bounds_of(before).with_bounds_of(operand);
  return before;
}

} // namespace ravel::ir
