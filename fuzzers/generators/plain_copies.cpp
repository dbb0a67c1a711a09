#include "fuzzers/generators/plain_copies.h"

#include "ir/edit.h"

namespace ravel::fuzzers {
namespace {

using ir::ValueId;

void drop_unread(ir::Function& function) {
  IndexVector<ValueId, uint32_t> readers(function.value_types.size(), 0);
  IndexVector<ValueId, const ir::Instruction*> droppable(function.value_types.size(), nullptr);
  for (const ir::Block& block : function.blocks) {
    ir::for_each_use(block, [&](ValueId value) { ++readers[value]; });
    for (const ir::Instruction& instruction : block.instructions)
      if (const ir::Effect effect = info(instruction.op).effect;
          effect == ir::Effect::Pure || effect == ir::Effect::ReadsLaunch)
        droppable[instruction.results[0]] = &instruction;
  }
  const auto is_dead = [&](ValueId value) { return droppable[value] != nullptr && readers[value] == 0; };
  std::vector<ValueId> work;
  for (const ValueId value : readers.ids())
    if (is_dead(value))
      work.push_back(value);
  while (!work.empty()) {
    const ir::Instruction& instruction = *droppable[work.back()];
    work.pop_back();
    for (const ValueId operand : instruction.operands) {
      --readers[operand];
      if (is_dead(operand))
        work.push_back(operand);
    }
  }
  for (ir::Block& block : function.blocks)
    std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
      return !instruction.results.empty() && is_dead(instruction.results[0]);
    });
}

} // namespace

void fold_plain_copies(ir::Function& function) {
  IndexVector<ValueId, std::optional<ValueId>> sources(function.value_types.size());
  for (const ir::Block& block : function.blocks)
    for (const ir::Instruction& instruction : block.instructions)
      if (instruction.op == ir::Op::Copy && instruction.immediate == plain_copy)
        sources[instruction.results[0]] = instruction.operands[0];
  for (ir::Block& block : function.blocks)
    ir::for_each_use(block, [&](ValueId& value) {
      while (sources[value])
        value = *sources[value];
    });
  drop_unread(function);
  ir::renumber_values(function);
}

} // namespace ravel::fuzzers
