#include "oracles/spirv/evaluator/evaluate.h"

#include "oracles/spirv/evaluator/group.h"
#include "oracles/spirv/evaluator/subgroups.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using evaluator::Machine;

/// Over the lanes that wait for each other.
constexpr size_t max_waiting_cells = size_t{1} << 27;

bool is_for_sharing(const Instruction& global) {
  const auto operands = global.operands;
  if (global.opcode == spv::Op::OpVariable)
    return spv::StorageClass{operands[0]} == spv::StorageClass::Workgroup;
  const size_t position = global.opcode == spv::Op::OpDecorate ? 1 : 2;
  return (global.opcode == spv::Op::OpDecorate || global.opcode == spv::Op::OpMemberDecorate) &&
         spv::Decoration{operands[position]} == spv::Decoration::Coherent;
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
    return std::span(entry->second);
  };
  for (const auto& [binding, words] : dispatch.buffers)
    add_buffer(binding, words);
  Machine machine{*layout, dispatch, evaluation};
  for (const Binding binding : layout->buffers)
    machine.buffers.push_back(add_buffer(binding, dispatch.other_buffers));
  evaluator::GroupRunner runner(machine, module, launch);
  for (const uint32_t group : evaluator::in_order(launch.groups(), dispatch.schedule.turns))
    if (!evaluation.stop)
      runner.run(group);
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

std::map<Binding, std::vector<uint32_t>> typed_buffers(const Module& module, const std::vector<uint32_t>& words) {
  std::map<Binding, std::vector<uint32_t>> buffers;
  const auto layout = evaluator::Layout::make(module, 0);
  for (size_t n = 0; layout && n < layout->buffers.size(); ++n) {
    std::vector<uint32_t>& buffer = buffers[layout->buffers[n]] = words;
    const auto fill = [&](const evaluator::Type& scalar, uint32_t /*cell*/, uint64_t byte) {
      if (!scalar.is_float || byte + scalar.scalar_bytes() > words.size() * 4)
        return;
      uint64_t bits = evaluator::Real::of(evaluator::float_format(scalar.width), words[byte / 4]).bits();
      for (uint64_t at = byte; at < byte + scalar.scalar_bytes(); ++at, bits >>= 8) {
        const uint64_t shift = at % 4 * 8;
        buffer[at / 4] = (buffer[at / 4] & ~(0xffU << shift)) | (static_cast<uint32_t>(bits & 0xff) << shift);
      }
    };
    for_each_scalar(*layout->buffer_types[n], {}, 0, words.size() * 4, fill);
  }
  return buffers;
}

} // namespace ravel::spirv
