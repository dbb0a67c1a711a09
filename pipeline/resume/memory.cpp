#include "pipeline/resume/memory.h"

#include "ir/graph.h"

#include <algorithm>

namespace ravel::resume {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

/// For each value that must not stay live, the instruction that brings it back, without its result.
using Reloads = IndexVector<ValueId, std::optional<ir::Instruction>>;

/// Finds the values that are live into a resume block, by walking up from each value's uses as far as the first such
/// block.
Reloads plan_reloads(const ir::Function& function, const IndexVector<BlockId, bool>& resumes,
                     std::vector<ir::Type>& frame) {
  IndexVector<ValueId, BlockId> definition(function.value_types.size());
  IndexVector<ValueId, std::vector<BlockId>> uses(definition.size());
  Reloads reloads(definition.size());
  for (const BlockId block : function.blocks.ids()) {
    ir::for_each_definition(function.blocks[block], [&](ValueId value) { definition[value] = block; });
    ir::for_each_use(function.blocks[block], [&](ValueId value) { uses[value].push_back(block); });
    for (const ir::Instruction& instruction : function.blocks[block].instructions)
      if (instruction.op == Op::Const || instruction.op == Op::Poison)
        reloads[instruction.results[0]] = {.op = instruction.op, .immediate = instruction.immediate};
  }

  const ir::Graph flow = ir::control_flow_graph(function);
  IndexVector<BlockId, std::optional<ValueId>> visited_for(flow.size());
  for (const ValueId value : uses.ids())
    for (std::vector<BlockId>& work = uses[value]; !work.empty() && !reloads[value];) {
      const BlockId block = work.back();
      work.pop_back();
      if (block == definition[value] || std::exchange(visited_for[block], value) == value)
        continue;
      if (resumes[block]) {
        reloads[value] = {.op = Op::Restore, .immediate = frame.size()};
        frame.push_back(function.type(value));
      }
      work.insert(work.end(), flow.predecessors(block).begin(), flow.predecessors(block).end());
    }
  return reloads;
}

} // namespace

void keep_in_memory(ir::Function& function, const IndexVector<BlockId, bool>& resumes, std::vector<ir::Type>& frame) {
  const Reloads reloads = plan_reloads(function, resumes, frame);
  // For each value, the latest block to have it at hand, and its name there.
  IndexVector<ValueId, std::optional<std::pair<BlockId, ValueId>>> at_hand(reloads.size());
  for (const BlockId id : function.blocks.ids()) {
    ir::Block& block = function.blocks[id];
    std::vector<ir::Instruction> old = std::exchange(block.instructions, {});
    const auto define = [&](ValueId value) {
      at_hand[value] = {id, value};
      if (reloads[value] && reloads[value]->op == Op::Restore)
        block.instructions.push_back({Op::Save, {}, {value}, reloads[value]->immediate});
    };
    const auto use = [&](ValueId& value) {
      if (!reloads[value])
        return;
      if (!at_hand[value] || at_hand[value]->first != id) {
        at_hand[value] = {id, function.value_types.add(function.type(value))};
        block.instructions.emplace_back(*reloads[value]).results = {at_hand[value]->second};
      }
      value = at_hand[value]->second;
    };

    std::ranges::for_each(block.parameters, define);
    for (ir::Instruction& instruction : old) {
      std::ranges::for_each(instruction.operands, use);
      block.instructions.push_back(instruction);
      std::ranges::for_each(instruction.results, define);
    }
    ir::for_each_terminator_use(block.terminator, use);
  }
}

} // namespace ravel::resume
