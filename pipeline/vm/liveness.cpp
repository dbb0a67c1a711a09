#include "pipeline/vm/liveness.h"

#include "ir/graph.h"

#include <algorithm>
#include <queue>

namespace ravel::vm {

using ir::BlockId;
using ir::ValueId;

Result<Liveness> Liveness::compute(const ir::Function& function) {
  Liveness liveness;
  RAVEL_TRY(liveness.find_live_ranges(function));
  liveness.find_last_uses(function);
  return liveness;
}

std::vector<ValueId> Liveness::references_at_end(BlockId block) const {
  std::vector<ValueId> found;
  for (const auto [number, bits] : live_at_end_[block].words())
    ValueSet::for_each({number, bits & references_[number]}, [&](ValueId value) { found.push_back(value); });
  return found;
}

/// Walks back from the uses to the definitions, for one word of values at a time.
Result<> Liveness::find_live_ranges(const ir::Function& function) {
  const ir::Graph graph = ir::control_flow_graph(function);
  order_ = ir::reverse_postorder(graph);
  used_.resize(function.value_types.size());
  live_in_.resize(graph.size());
  live_at_end_.resize(graph.size());

  struct Mention {
    ValueId value;
    BlockId block;
    bool by_terminator = false;
  };
  struct Mentions {
    std::vector<Mention> definitions;
    std::vector<Mention> uses;
  };
  std::vector<Mentions> words((used_.size() / ValueSet::word_values) + 1);
  references_.resize(words.size());
  IndexVector<BlockId, std::optional<uint32_t>> place(graph.size());
  for (uint32_t next = 0; const BlockId id : order_) {
    const ir::Block& block = function.blocks[id];
    place[id] = next++;
    ir::for_each_definition(block, [&](ValueId value) {
      const auto [number, bit] = ValueSet::word_of(value);
      words[number].definitions.push_back({value, id});
      references_[number] |= function.type(value) == ir::Type::Ref ? bit : 0;
    });
    const auto use = [&](ValueId value, bool by_terminator) {
      used_[value] = true;
      words[ValueSet::word_of(value).number].uses.push_back({value, id, by_terminator});
    };
    for (const ir::Instruction& instruction : block.instructions)
      for (const ValueId value : instruction.operands)
        use(value, false);
    ir::for_each_terminator_use(block.terminator, [&](ValueId value) { use(value, true); });
  }

  IndexVector<BlockId, uint64_t> defined(graph.size());
  // The latest block is taken first, so that values from many uses travel together.
  std::priority_queue<uint32_t> pending;
  size_t steps = 0;
  const auto need = [&](BlockId block, ValueSet::Word word) {
    if (live_in_[block].add({word.number, word.bits & ~defined[block]}))
      pending.push(*place[block]);
  };
  for (const auto& [definitions, uses] : words) {
    for (const Mention& definition : definitions)
      defined[definition.block] |= ValueSet::word_of(definition.value).bits;
    for (const Mention& use : uses) {
      if (use.by_terminator)
        live_at_end_[use.block].add(ValueSet::word_of(use.value));
      need(use.block, ValueSet::word_of(use.value));
    }
    while (!pending.empty()) {
      const BlockId block = order_[pending.top()];
      pending.pop();
      if (++steps > max_liveness_steps)
        return error("too many values are live across too many blocks");
      const ValueSet::Word word = live_in_[block].words().back();
      for (const BlockId before : graph.predecessors(block))
        if (place[before] && live_at_end_[before].add(word))
          need(before, word);
    }
    for (const Mention& definition : definitions)
      defined[definition.block] = 0;
  }
  return {};
}

void Liveness::find_last_uses(const ir::Function& function) {
  last_uses_.resize(function.blocks.size());
  // The block in which the value was last found to be needed further down.
  IndexVector<ValueId, std::optional<BlockId>> needed_in(used_.size());
  for (const BlockId block : order_) {
    std::vector<bool>& flags = last_uses_[block];
    const std::vector<ir::Instruction>& instructions = function.blocks[block].instructions;
    for (size_t i = instructions.size(); i-- > 0;)
      for (size_t j = instructions[i].operands.size(); j-- > 0;) {
        const ValueId value = instructions[i].operands[j];
        flags.push_back(std::exchange(needed_in[value], block) != block && !live_at_end_[block].contains(value));
      }
    std::reverse(flags.begin(), flags.end()); // NOLINT(modernize-use-ranges): not for GCC 12's vector<bool>
  }
}

} // namespace ravel::vm
