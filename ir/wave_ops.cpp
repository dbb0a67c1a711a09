#include "ir/wave_ops.h"

#include "ir/wave_words.h"

namespace ravel::ir {
namespace {

/// The lane whose value `lane` reads.
uint32_t source_lane(const Meeting& meeting, uint32_t lane, uint32_t first) {
  const Instruction& instruction = *meeting[lane]->instruction;
  const auto size = static_cast<uint32_t>(meeting.size());
  const auto named = static_cast<uint32_t>(meeting[lane]->operands[1].bits);
  switch (instruction.op) {
  case Op::ReadLane:
    return named % size;
  case Op::ShuffleLane:
    return (lane / shuffle_lanes * shuffle_lanes) + (named % std::min(size, shuffle_lanes));
  case Op::ShuffleXor:
    return lane ^ static_cast<uint32_t>(instruction.immediate);
  default:
    return first;
  }
}

std::expected<std::vector<Cell>, Stop> read_lanes(const Meeting& meeting, std::span<const uint32_t> present) {
  std::vector<Cell> results(meeting.size());
  const Question& first = *meeting[present[0]];
  for (const uint32_t lane : present) {
    const Question* source = meeting[source_lane(meeting, lane, present[0])];
    if (first.instruction->op == Op::ReadLane && meeting[lane]->operands[1].bits != first.operands[1].bits)
      return std::unexpected(Stop{Stop::Reason::VaryingLane, lane});
    if (source == nullptr)
      return std::unexpected(Stop{Stop::Reason::AbsentLane, lane});
    results[lane] = source->operands[0];
  }
  return results;
}

std::vector<Cell> accumulate(const Meeting& meeting, std::span<const uint32_t> present) {
  const Question& first = *meeting[present[0]];
  const auto combiner = static_cast<Combiner>(first.instruction->immediate);
  std::vector<Cell> results(meeting.size());
  Cell sum{identity(combiner, first.type)};
  for (const uint32_t lane : present) {
    const Cell& own = meeting[lane]->operands[0];
    const Cell before = sum;
    sum = Cell{combine(combiner, first.type, sum.bits, own.bits)}.with_bounds_of(sum).with_bounds_of(own);
    results[lane] = first.instruction->op == Op::WavePrefix ? before : sum;
  }
  if (first.instruction->op == Op::WaveReduce)
    std::ranges::fill(results, sum);
  return results;
}

} // namespace

std::expected<std::vector<Cell>, Stop> run_wave_op(const Meeting& meeting) {
  std::vector<uint32_t> present;
  for (uint32_t lane = 0; lane < meeting.size(); ++lane)
    if (meeting[lane] != nullptr)
      present.push_back(lane);
  const Question& first = *meeting[present[0]];
  const auto value = [&](uint32_t lane) { return meeting[lane]->operands[0].bits; };
  const auto to_all = [&](uint64_t bits) { return std::vector(meeting.size(), Cell{bits}); };
  switch (first.instruction->op) {
  case Op::Ballot: {
    uint64_t mask = 0;
    for (const uint32_t lane : present)
      mask |= value(lane) << lane;
    return to_all(mask & bit_mask(first.type));
  }
  case Op::VoteAny:
    return to_all(std::ranges::any_of(present, value) ? 1 : 0);
  case Op::VoteAll:
    return to_all(std::ranges::all_of(present, value) ? 1 : 0);
  case Op::VoteEqual:
    return to_all(std::ranges::count(present, value(present[0]), value) == std::ssize(present) ? 1 : 0);
  case Op::Elect: {
    std::vector<Cell> results = to_all(0);
    results[present[0]].bits = 1;
    return results;
  }
  case Op::WaveReduce:
  case Op::WaveScan:
  case Op::WavePrefix:
    return accumulate(meeting, present);
  default:
    return read_lanes(meeting, present);
  }
}

} // namespace ravel::ir
