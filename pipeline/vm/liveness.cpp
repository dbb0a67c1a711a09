#include "pipeline/vm/liveness.h"

#include "ir/graph.h"

#include <algorithm>

namespace ravel::vm {

using ir::BlockId;
using ir::ValueId;

Result<Liveness> Liveness::compute(const ir::Function& function) {
  Liveness liveness;
  RAVEL_TRY(liveness.find_live_ranges(function));
  liveness.find_last_uses(function);
  return liveness;
}

bool Liveness::is_live_in(BlockId block, ValueId value) const {
  return std::ranges::binary_search(live_in_[block], value);
}

/// Walks back from each use to the definition, one value at a time, which leaves every list sorted.
Result<> Liveness::find_live_ranges(const ir::Function& function) {
  const ir::Graph graph = ir::control_flow_graph(function);
  order_ = ir::reverse_postorder(graph);

  struct Use {
    ValueId value;
    BlockId block;
    bool by_terminator;
  };
  std::vector<Use> uses;
  IndexVector<ValueId, BlockId> home(function.value_types.size());
  IndexVector<BlockId, bool> reachable(graph.size());
  for (const BlockId id : order_) {
    const ir::Block& block = function.blocks[id];
    reachable[id] = true;
    ir::for_each_definition(block, [&](ValueId value) { home[value] = id; });
    for (const ir::Instruction& instruction : block.instructions)
      for (const ValueId value : instruction.operands)
        uses.push_back({value, id, false});
    ir::for_each_terminator_use(block.terminator, [&](ValueId value) { uses.push_back({value, id, true}); });
  }
  std::ranges::sort(uses, {}, &Use::value);

  used_.resize(home.size());
  live_in_.resize(graph.size());
  live_at_end_.resize(graph.size());
  size_t ranges = 0;
  std::vector<BlockId> pending;
  for (const Use& use : uses) {
    const auto add = [&](std::vector<ValueId>& values) {
      const bool is_new = values.empty() || values.back() != use.value;
      if (is_new)
        values.push_back(use.value);
      return is_new;
    };
    used_[use.value] = true;
    if (use.by_terminator)
      add(live_at_end_[use.block]);
    for (pending = {use.block}; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (block == home[use.value] || !add(live_in_[block]))
        continue;
      if (++ranges > max_live_ranges)
        return error("too many values are live across too many blocks");
      for (const BlockId before : graph.predecessors(block))
        if (reachable[before] && add(live_at_end_[before]))
          pending.push_back(before);
    }
  }
  return {};
}

void Liveness::find_last_uses(const ir::Function& function) {
  last_uses_.resize(function.blocks.size());
  // The block in which the value was last found to be needed further down.
  IndexVector<ValueId, std::optional<BlockId>> needed_in(used_.size());
  for (const BlockId block : order_) {
    for (const ValueId value : live_at_end_[block])
      needed_in[value] = block;
    std::vector<bool>& flags = last_uses_[block];
    const std::vector<ir::Instruction>& instructions = function.blocks[block].instructions;
    for (size_t i = instructions.size(); i-- > 0;)
      for (size_t j = instructions[i].operands.size(); j-- > 0;)
        flags.push_back(std::exchange(needed_in[instructions[i].operands[j]], block) != block);
    std::reverse(flags.begin(), flags.end()); // NOLINT(modernize-use-ranges): not for GCC 12's vector<bool>
  }
}

} // namespace ravel::vm
