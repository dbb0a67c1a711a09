#include "pipeline/spirv/emitter/interactions.h"

#include "ir/wave_words.h"

namespace ravel::spirv::emitter {
namespace {

using ir::Op;
using ir::Type;

struct Combining {
  SpvOp in_wave;
  SpvOp atomic;
};
/// The instructions for each `ir::Combiner`, in its order.
constexpr Combining combinings[] = {
    {SpvOpGroupNonUniformIAdd, SpvOpAtomicIAdd},    {SpvOpGroupNonUniformBitwiseAnd, SpvOpAtomicAnd},
    {SpvOpGroupNonUniformBitwiseOr, SpvOpAtomicOr}, {SpvOpGroupNonUniformBitwiseXor, SpvOpAtomicXor},
    {SpvOpGroupNonUniformUMin, SpvOpAtomicUMin},    {SpvOpGroupNonUniformUMax, SpvOpAtomicUMax},
    {SpvOpGroupNonUniformSMin, SpvOpAtomicSMin},    {SpvOpGroupNonUniformSMax, SpvOpAtomicSMax}};

Id in_subgroup(Code& code, SpvCapability capability, SpvOp op, Id type, Words operands) {
  code.builder.require(SpvCapabilityGroupNonUniform);
  code.builder.require(capability);
  operands.insert(operands.begin(), code.builder.word(SpvScopeSubgroup));
  return code.value(op, type, std::move(operands));
}

Id ballot(Code& code, Id flag) {
  const Id mask = code.builder.type(SpvOpTypeVector, {code.builder.word(), 4});
  return in_subgroup(code, SpvCapabilityGroupNonUniformBallot, SpvOpGroupNonUniformBallot, mask, {flag});
}

Id low_bits(Code& code, Id mask, Type type) {
  Builder& builder = code.builder;
  if (type == Type::I64) {
    const Id pair =
        code.value(SpvOpVectorShuffle, builder.type(SpvOpTypeVector, {builder.word(), 2}), {mask, mask, 0, 1});
    return code.value(SpvOpBitcast, builder.type(type), {pair});
  }
  const Id low = code.word(SpvOpCompositeExtract, {mask, 0});
  return type == Type::I32 ? low : code.value(SpvOpUConvert, builder.type(type), {low});
}

Id shuffled_lane(Runtime& runtime, Code& code, Id named) {
  Builder& builder = code.builder;
  const Id within =
      code.word(SpvOpBitwiseAnd, {named, builder.word(std::min(runtime.wave_size(), ir::shuffle_lanes) - 1)});
  if (runtime.wave_size() <= ir::shuffle_lanes)
    return within;
  return code.word(SpvOpBitwiseOr,
                   {within, code.word(SpvOpBitwiseAnd, {runtime.wave_lane(code), builder.word(ir::shuffle_lanes)})});
}

} // namespace

Id emit_wave_op(FunctionContext& context, Code& code, const ir::Instruction& instruction) {
  Builder& builder = context.builder;
  const Words operands = context.ids_of(instruction.operands);
  const Id type = context.type_of(instruction.results[0]);
  const auto vote = [&](SpvOp op) { return in_subgroup(code, SpvCapabilityGroupNonUniformVote, op, type, operands); };
  const auto by_ballot = [&](SpvOp op, Words own) {
    return in_subgroup(code, SpvCapabilityGroupNonUniformBallot, op, type, std::move(own));
  };
  const auto shuffle = [&](SpvOp op, Id lane) {
    return in_subgroup(code, SpvCapabilityGroupNonUniformShuffle, op, type, {operands[0], lane});
  };
  const auto accumulate = [&](SpvGroupOperation operation) {
    return in_subgroup(code, SpvCapabilityGroupNonUniformArithmetic, combinings[instruction.immediate].in_wave, type,
                       {operation, operands[0]});
  };
  switch (instruction.op) {
  case Op::WaveEcho:
    if (instruction.immediate == std::to_underlying(ir::Idiom::InverseBallot))
      return by_ballot(SpvOpGroupNonUniformInverseBallot, {ballot(code, operands[0])});
    return by_ballot(SpvOpGroupNonUniformBallotBitExtract,
                     {ballot(code, operands[0]), context.runtime.wave_lane(code)});
  case Op::Ballot:
    return low_bits(code, ballot(code, operands[0]), context.function.type(instruction.results[0]));
  case Op::VoteAny:
    return vote(SpvOpGroupNonUniformAny);
  case Op::VoteAll:
    return vote(SpvOpGroupNonUniformAll);
  case Op::VoteEqual:
    return vote(SpvOpGroupNonUniformAllEqual);
  case Op::Elect:
    return in_subgroup(code, SpvCapabilityGroupNonUniform, SpvOpGroupNonUniformElect, type, {});
  case Op::FirstLane:
    return by_ballot(SpvOpGroupNonUniformBroadcastFirst, operands);
  case Op::ReadLane: {
    const Id lane = code.word(SpvOpBitwiseAnd, {operands[1], builder.word(context.runtime.wave_size() - 1)});
    // Before SPIR-V 1.5 a broadcast must name its lane by a constant, so a shuffle stands in.
    return builder.minor_version() < 5 ? shuffle(SpvOpGroupNonUniformShuffle, lane)
                                       : by_ballot(SpvOpGroupNonUniformBroadcast, {operands[0], lane});
  }
  case Op::ShuffleLane:
    return shuffle(SpvOpGroupNonUniformShuffle, shuffled_lane(context.runtime, code, operands[1]));
  case Op::ShuffleXor:
    return shuffle(SpvOpGroupNonUniformShuffleXor, builder.word(static_cast<uint32_t>(instruction.immediate)));
  case Op::WaveReduce:
    return accumulate(SpvGroupOperationReduce);
  default:
    return accumulate(instruction.op == Op::WaveScan ? SpvGroupOperationInclusiveScan : SpvGroupOperationExclusiveScan);
  }
}

void emit_barrier(Code& code, const ir::SharedMemory& memory) {
  const Id group = code.builder.word(SpvScopeWorkgroup);
  const uint32_t ordered = memory.global ? SpvMemorySemanticsUniformMemoryMask : SpvMemorySemanticsWorkgroupMemoryMask;
  code.put(SpvOpControlBarrier, {group, group, code.builder.word(SpvMemorySemanticsAcquireReleaseMask | ordered)});
}

void emit_shared_access(FunctionContext& context, Code& code, const ir::Instruction& instruction, Id position) {
  Builder& builder = context.builder;
  const Id word = context.runtime.shared_word(code, position);
  if (instruction.op == Op::SharedStore)
    return code.put(SpvOpStore, {word, context.ids[instruction.operands[1]]});
  const Id before =
      instruction.op == Op::SharedLoad
          ? code.word(SpvOpLoad, {word})
          : code.word(combinings[instruction.immediate].atomic,
                      {word, builder.word(context.program.shared.global ? SpvScopeDevice : SpvScopeWorkgroup),
                       builder.word(SpvMemorySemanticsMaskNone), context.ids[instruction.operands[1]]});
  for (const ir::ValueId result : instruction.results)
    context.ids[result] = before;
}

} // namespace ravel::spirv::emitter
