#include "oracles/spirv/evaluator/subgroups.h"

#include <algorithm>
#include <bit>
#include <bitset>

namespace ravel::spirv::evaluator {
namespace {

using spv::GroupOperation;
using spv::Op;
using Operands = std::span<const uint32_t>;

constexpr uint32_t ballot_words = 4;
constexpr uint64_t no_lane = UINT64_MAX;

/// The instructions of SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote, with their core forms. They name no scope.
constexpr std::pair<Op, Op> older_forms[] = {
    {Op::OpSubgroupBallotKHR, Op::OpGroupNonUniformBallot},
    {Op::OpSubgroupFirstInvocationKHR, Op::OpGroupNonUniformBroadcastFirst},
    {Op::OpSubgroupReadInvocationKHR, Op::OpGroupNonUniformBroadcast},
    {Op::OpSubgroupAllKHR, Op::OpGroupNonUniformAll},
    {Op::OpSubgroupAnyKHR, Op::OpGroupNonUniformAny},
    {Op::OpSubgroupAllEqualKHR, Op::OpGroupNonUniformAllEqual},
};

/// An instruction that gives each lane the value of another, which its second operand selects.
struct Move {
  Op opcode;
  uint64_t (*source)(uint64_t own, uint64_t selector, uint64_t cluster_size);
  bool needs_one_selector = false;
};

constexpr Move moves[] = {
    {Op::OpGroupNonUniformBroadcast, [](uint64_t, uint64_t id, uint64_t) { return id; }, true},
    {Op::OpGroupNonUniformShuffle, [](uint64_t, uint64_t id, uint64_t) { return id; }},
    {Op::OpGroupNonUniformShuffleXor, [](uint64_t own, uint64_t mask, uint64_t) { return own ^ mask; }},
    {Op::OpGroupNonUniformShuffleUp,
     [](uint64_t own, uint64_t delta, uint64_t) { return delta <= own ? own - delta : no_lane; }},
    {Op::OpGroupNonUniformShuffleDown,
     [](uint64_t own, uint64_t delta, uint64_t size) { return delta < size ? own + delta : no_lane; }},
    {Op::OpGroupNonUniformQuadBroadcast,
     [](uint64_t own, uint64_t index, uint64_t) { return index < 4 ? (own / 4 * 4) + index : no_lane; }, true},
    {Op::OpGroupNonUniformQuadSwap,
     [](uint64_t own, uint64_t direction, uint64_t) { return direction < 3 ? own ^ (direction + 1) : no_lane; }},
    {Op::OpGroupNonUniformRotateKHR,
     [](uint64_t own, uint64_t delta, uint64_t size) { return (own / size * size) + ((own + delta) % size); }, true},
};

/// Whether all lanes hold the same bits for a scalar or a vector, or for floats the same numbers.
Scalar all_equal(const Tangle& tangle, Id value) {
  const Type& type = *tangle.layout.slot(value).type;
  const Values& first = *tangle.lanes.front().values;
  Scalar equal{1};
  for (const Member& lane : tangle.lanes)
    for (uint32_t n = 0; n < type.count; ++n) {
      if (type.is_float) {
        const Real own = lane.values->read_real(value, n);
        equal = {own.value == first.read_real(value, n).value ? equal.bits : 0, equal.marks | own.marks};
      } else {
        const Scalar own = lane.values->read(value, n);
        equal = {own.bits == first.read(value, n).bits ? equal.bits : 0, equal.marks | from_bits(own.marks)};
      }
    }
  return equal;
}

/// The value of a lane that does not take part is undefined.
void move_values(const Move& move, const Slot& result, Operands operands, const Tangle& tangle) {
  const uint64_t size =
      operands.size() > 2 ? tangle.lanes.front().values->read(operands[2]).bits : tangle.subgroup_size;
  const bool is_defined = std::has_single_bit(size) && size <= tangle.subgroup_size &&
                          (!move.needs_one_selector || all_equal(tangle, operands[1]).bits != 0);
  for (const Member& lane : tangle.lanes) {
    const Scalar selector = lane.values->read(operands[1]);
    const uint64_t index = is_defined ? move.source(lane.index, selector.bits, size) : no_lane;
    const auto source = std::ranges::lower_bound(tangle.lanes, index, {}, &Member::index);
    if (source == tangle.lanes.end() || source->index != index)
      tangle.leave_undefined(lane, result);
    else
      std::ranges::copy(source->values->cells(operands[0]), lane.values->cells(result).begin());
    for (Cell& cell : lane.values->cells(result))
      cell.chosen_by(from_bits(selector.marks));
  }
}

void ballot(const Slot& result, Id predicate, const Tangle& tangle) {
  std::array<Cell, ballot_words> words{};
  for (const Member& lane : tangle.lanes) {
    const Scalar vote = lane.values->read(predicate);
    words.at(lane.index / 32).bits |= static_cast<uint32_t>(vote.bits) << (lane.index % 32);
    words.at(lane.index / 32).marks |= vote.marks;
  }
  for (const Member& lane : tangle.lanes)
    std::ranges::copy(words, lane.values->cells(result).begin());
}

/// The bits of a ballot from `first` up to `end`. The others are clear, and their marks do not count.
struct BallotBits {
  BallotBits(const Member& lane, Id ballot, uint32_t first, uint32_t end) {
    for (uint32_t n = first; n < end; ++n) {
      const Cell& word = lane.values->cells(ballot)[n / 32];
      bits[n] = ((word.bits >> (n % 32)) & 1) != 0;
      marks |= from_bits(word.marks);
    }
  }

  std::bitset<size_t{32} * ballot_words> bits;
  Marks marks = Marks::None;
};

Scalar bit_of_ballot(const Member& lane, Id ballot, Scalar index, const Tangle& tangle) {
  if (index.bits >= tangle.subgroup_size)
    return {tangle.junk, from_bits(index.marks) | Marks::Undefined};
  const auto position = static_cast<uint32_t>(index.bits);
  const BallotBits one(lane, ballot, position, position + 1);
  return {one.bits.count(), one.marks | from_bits(index.marks)};
}

Scalar count_in_ballot(const Member& lane, GroupOperation operation, Id ballot, const Tangle& tangle) {
  const uint32_t end = operation == GroupOperation::Reduce          ? tangle.subgroup_size
                       : operation == GroupOperation::InclusiveScan ? lane.index + 1
                                                                    : lane.index;
  const BallotBits some(lane, ballot, 0, end);
  return {some.bits.count(), some.marks};
}

Scalar find_in_ballot(const Member& lane, bool highest, Id ballot, const Tangle& tangle) {
  const BallotBits all(lane, ballot, 0, tangle.subgroup_size);
  for (uint32_t n = 0; n < tangle.subgroup_size; ++n)
    if (const uint32_t position = highest ? tangle.subgroup_size - 1 - n : n; all.bits[position])
      return {position, all.marks};
  return {tangle.junk, all.marks | Marks::Undefined};
}

bool compute_core(Op opcode, const Slot& result, Operands operands, const Tangle& tangle) {
  const Member& first = tangle.lanes.front();
  const auto give = [&](const auto& scalar_of) {
    for (const Member& lane : tangle.lanes)
      lane.values->write(result, 0, scalar_of(lane));
    return true;
  };
  switch (opcode) {
  case Op::OpGroupNonUniformElect:
    return give([&](const Member& lane) { return Scalar{lane.index == first.index}; });
  case Op::OpGroupNonUniformAll:
  case Op::OpGroupNonUniformAny:
    return fold_together(opcode, GroupOperation::Reduce, tangle.subgroup_size, result, operands[0], tangle);
  case Op::OpGroupNonUniformAllEqual:
    return give([equal = all_equal(tangle, operands[0])](const Member&) { return equal; });
  case Op::OpGroupNonUniformBroadcastFirst:
    for (const Member& lane : tangle.lanes)
      std::ranges::copy(first.values->cells(operands[0]), lane.values->cells(result).begin());
    return true;
  case Op::OpGroupNonUniformBallot:
    ballot(result, operands[0], tangle);
    return true;
  case Op::OpGroupNonUniformInverseBallot:
    // All lanes must give this instruction the same ballot.
    return give([&, is_defined = all_equal(tangle, operands[0]).bits != 0](const Member& lane) {
      return bit_of_ballot(lane, operands[0], {is_defined ? lane.index : no_lane}, tangle);
    });
  case Op::OpGroupNonUniformBallotBitExtract:
    return give(
        [&](const Member& lane) { return bit_of_ballot(lane, operands[0], lane.values->read(operands[1]), tangle); });
  case Op::OpGroupNonUniformBallotBitCount:
    return give(
        [&](const Member& lane) { return count_in_ballot(lane, GroupOperation{operands[0]}, operands[1], tangle); });
  case Op::OpGroupNonUniformBallotFindLSB:
  case Op::OpGroupNonUniformBallotFindMSB:
    return give([&](const Member& lane) {
      return find_in_ballot(lane, opcode == Op::OpGroupNonUniformBallotFindMSB, operands[0], tangle);
    });
  default:
    if (const Move* move = std::ranges::find(moves, opcode, &Move::opcode); move != std::end(moves)) {
      move_values(*move, result, operands, tangle);
      return true;
    }
    const GroupOperation operation{operands[0]};
    const bool is_clustered = operation == GroupOperation::ClusteredReduce && operands.size() > 2;
    return fold_together(opcode, is_clustered ? GroupOperation::Reduce : operation,
                         is_clustered ? first.values->read(operands[2]).bits : tangle.subgroup_size, result,
                         operands[1], tangle);
  }
}

bool is_derivative(Op opcode) { return opcode >= Op::OpDPdx && opcode <= Op::OpFwidthCoarse; }

/// The group of a fragment shader is one quad. A derivative that may be fine or coarse is computed as a fine one.
void differentiate(Op opcode, const Slot& result, Id value, const Tangle& tangle) {
  const uint32_t form = std::to_underlying(opcode) - std::to_underlying(Op::OpDPdx);
  const bool is_coarse = opcode >= Op::OpDPdxCoarse;
  for (const Member& lane : tangle.lanes) {
    if (tangle.lanes.size() != 4) {
      tangle.leave_undefined(lane, result);
      continue;
    }
    for (uint32_t n = 0; n < result.type->count; ++n) {
      const auto along = [&](uint32_t axis) {
        const uint32_t start = is_coarse ? 0 : lane.index & ~axis;
        return tangle.lanes[start | axis].values->read_real(value, n) - tangle.lanes[start].values->read_real(value, n);
      };
      const auto size = [](const Real& x) { return x.value < 0 ? -x : x; };
      lane.values->write_real(result, n, form % 3 == 2 ? size(along(1)) + size(along(2)) : along(1 + (form % 3)));
    }
  }
}

} // namespace

bool is_subgroup_instruction(Op opcode) {
  if (is_derivative(opcode))
    return true;
  return opcode >= Op::OpGroupNonUniformElect &&
         (opcode <= Op::OpGroupNonUniformQuadSwap || opcode == Op::OpGroupNonUniformRotateKHR ||
          std::ranges::count(older_forms, opcode, &std::pair<Op, Op>::first) != 0);
}

bool compute_together(const Instruction& instruction, const Tangle& tangle) {
  const Slot& result = tangle.layout.slot(instruction.result);
  if (is_derivative(instruction.opcode)) {
    if (tangle.layout.model != spv::ExecutionModel::Fragment)
      return false;
    differentiate(instruction.opcode, result, instruction.operands[0], tangle);
    return true;
  }
  for (const auto& [older, core] : older_forms)
    if (instruction.opcode == older)
      return compute_core(core, result, instruction.operands, tangle);
  const Scalar scope = tangle.lanes.front().values->read(instruction.operands[0]);
  return scope.bits == std::to_underlying(spv::Scope::Subgroup) &&
         compute_core(instruction.opcode, result, instruction.operands.subspan(1), tangle);
}

} // namespace ravel::spirv::evaluator
