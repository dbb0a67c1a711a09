#include "oracles/spirv/evaluator/evaluate.h"

#include "oracles/spirv/evaluator/lane.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using evaluator::Lane;
using evaluator::Machine;

/// Over the lanes that wait at a barrier.
constexpr size_t max_waiting_cells = size_t{1} << 27;

void run_group(Machine& machine, const ir::Launch& launch, uint32_t group) {
  const uint32_t size = launch.lanes_per_group();
  const std::optional<Incident>& stop = machine.evaluation.stop;
  machine.group_cells = machine.layout.group_cells;
  machine.group_accesses.forget();
  std::vector<Lane> lanes;
  for (uint32_t n = 0; n < size && !stop; ++n) {
    Lane lane(machine, launch, (group * size) + n);
    lane.run();
    if (machine.layout.has_barriers)
      lanes.push_back(std::move(lane));
  }
  while (!lanes.empty() && !stop) {
    for (Lane& lane : lanes)
      if (!lane.is_with(lanes.front()))
        return lane.stop(Incident::Reason::DivergentBarrier, "a barrier is not in uniform control flow");
    if (lanes.front().finished())
      return;
    machine.group_accesses.forget();
    for (Lane& lane : lanes)
      lane.run();
  }
}

} // namespace

Evaluation evaluate(const Module& module, const Dispatch& dispatch) {
  const auto layout = evaluator::Layout::make(module, dispatch.junk);
  if (!layout)
    return {.stop = Incident{Incident::Reason::Unsupported, layout.error().message}};
  const ir::Launch launch{layout->group_size, dispatch.group_count};
  if (layout->has_barriers && layout->lane_cells.size() * launch.lanes_per_group() > max_waiting_cells)
    return {.stop = Incident{Incident::Reason::Unsupported, "the group needs more memory than the evaluator has"}};

  Evaluation evaluation;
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
  for (uint32_t group = 0; group < launch.groups() && !evaluation.stop; ++group)
    run_group(machine, launch, group);
  return evaluation;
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
