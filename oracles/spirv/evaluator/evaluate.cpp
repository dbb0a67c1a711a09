#include "oracles/spirv/evaluator/evaluate.h"

#include "oracles/spirv/evaluator/closeness.h"
#include "oracles/spirv/evaluator/group.h"
#include "oracles/spirv/evaluator/subgroups.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using evaluator::Machine;

/// The most cells that all the lanes which wait for each other may hold together.
constexpr size_t max_waiting_cells = size_t{1} << 26;

bool is_for_sharing(const Instruction& global) {
  const auto operands = global.operands;
  if (global.opcode == spv::Op::OpVariable)
    return spv::StorageClass{operands[0]} == spv::StorageClass::Workgroup;
  const size_t position = global.opcode == spv::Op::OpDecorate ? 1 : 2;
  return (global.opcode == spv::Op::OpDecorate || global.opcode == spv::Op::OpMemberDecorate) &&
         spv::Decoration{operands[position]} == spv::Decoration::Coherent;
}

uint64_t words_changed(std::span<const uint32_t> before, std::span<const Cell> after) {
  uint64_t count = 0;
  for (size_t n = 0; n < after.size(); ++n)
    if (after[n].bits != (n < before.size() ? before[n] : 0) && evaluator::is_pinned_down(after[n]))
      ++count;
  return count;
}

} // namespace

Evaluation evaluate(const Module& module, const Dispatch& dispatch) {
  const auto layout = evaluator::Layout::make(module, dispatch.junk);
  if (!layout)
    return {.stop = Incident{Incident::Reason::Unsupported, layout.error().message}};
  const ir::Launch launch{layout->group_size, dispatch.group_count};
  if (layout->lanes_wait && layout->lane_cells.size() * launch.lanes_per_group() > max_waiting_cells)
    return {.stop = Incident{Incident::Reason::Unsupported, "the group needs more memory than the evaluator has"}};

  Evaluation evaluation{.freedoms = {.subgroups = layout->uses_subgroups}};
  const auto add_buffer = [&](Binding binding, const std::vector<uint32_t>& words) {
    const auto [entry, added] = evaluation.buffers.try_emplace(binding, words.size());
    if (added)
      std::ranges::transform(words, entry->second.begin(), [](uint32_t bits) { return Cell{bits}; });
  };
  const auto give_each_lane_words = [&](std::vector<Cell>& cells) {
    cells.resize(std::max(cells.size(), size_t{launch.lanes()} * Binding::words_per_lane));
  };
  for (const auto& [binding, words] : dispatch.buffers) {
    add_buffer(binding, words);
    // An optimizer may remove an input from the module, and its buffer must still compare with the original's.
    if (binding.set == Binding::inputs)
      give_each_lane_words(evaluation.buffers.at(binding));
  }
  Machine machine{*layout, dispatch, evaluation};
  for (const auto& [binding, use, type] : layout->buffers) {
    add_buffer(binding, dispatch.other_buffers);
    std::vector<Cell>& cells = evaluation.buffers.at(binding);
    if (type == nullptr)
      give_each_lane_words(cells);
    machine.buffers.emplace_back(cells);
  }
  machine.words_used.resize(machine.buffers.size());
  evaluator::GroupRunner runner(machine, module, launch);
  for (const uint32_t group : evaluator::in_order(launch.groups(), dispatch.schedule.turns))
    if (!evaluation.stop)
      runner.run(group);
  for (size_t n = 0; n < machine.buffers.size(); ++n) {
    const Binding binding = layout->buffers[n].binding;
    const auto given = dispatch.buffers.find(binding);
    evaluation.words_used[binding] = machine.words_used[n];
    evaluation.words_changed += words_changed(given != dispatch.buffers.end() ? given->second : dispatch.other_buffers,
                                              machine.buffers[n].first(machine.words_used[n]));
  }
  return evaluation;
}

bool runs_in_step(const Module& module) {
  for (const Function& function : module.functions())
    for (const Block& block : function.blocks)
      for (const Instruction& instruction : block.instructions)
        if (evaluator::is_atomic(instruction.opcode) || evaluator::is_subgroup_instruction(instruction.opcode))
          return true;
  return false;
}

bool lanes_interact(const Module& module) {
  return std::ranges::any_of(module.globals(), is_for_sharing) || runs_in_step(module);
}

} // namespace ravel::spirv
