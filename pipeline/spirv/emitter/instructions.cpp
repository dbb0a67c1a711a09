#include "pipeline/spirv/emitter/instructions.h"

#include "pipeline/spirv/emitter/arithmetic.h"
#include "pipeline/spirv/emitter/interactions.h"
#include "support/assert.h"

#include <algorithm>

namespace ravel::spirv::emitter {
namespace {

using ir::Op;
using ir::Type;

Id emit_copy(FunctionContext& context, Code& code, Type type, Id source, uint64_t spelling) {
  Builder& builder = context.builder;
  const Id scalar = builder.type(type);
  const auto from_pair = [&](Id pair) { return code.value(SpvOpCompositeExtract, scalar, {pair, 1}); };
  spelling %= 6;
  // Only an integer has a zero to add, and only a scalar fits in a vector.
  if ((spelling == 1 && !is_integer(type) && type != Type::Ref) || (spelling == 3 && !is_scalar(type)))
    ++spelling;
  switch (spelling) {
  case 0:
    return code.value(SpvOpCopyObject, scalar, {source});
  case 1:
    return code.value(element(type) == Type::I1 ? SpvOpLogicalOr : SpvOpIAdd, scalar,
                      {source, builder.constant(type, 0)});
  case 2: {
    const Id always = builder.constant(Type::I1, 1);
    return code.select(Type::I1, always, type, source, builder.constant(type, 0));
  }
  case 3:
    return from_pair(code.value(SpvOpCompositeConstruct, builder.type(SpvOpTypeVector, {scalar, 2}),
                                {builder.constant(type, 0), source}));
  case 4: {
    const Id pair = builder.type(SpvOpTypeStruct, {scalar, scalar});
    return from_pair(code.value(SpvOpCompositeInsert, pair, {source, builder.constant(SpvOpUndef, pair), 1}));
  }
  default: {
    const Id variable = context.new_variable(scalar);
    code.put(SpvOpStore, {variable, source});
    return code.value(SpvOpLoad, scalar, {variable});
  }
  }
}

Id emit_pure(FunctionContext& context, Code& code, const ir::Instruction& instruction) {
  Builder& builder = context.builder;
  const Op op = instruction.op;
  const Type to = context.function.type(instruction.results[0]);
  const Id type = builder.type(to);
  if (op == Op::Const)
    return *context.constants.insert(builder.constant(to, instruction.immediate)).first;
  if (op == Op::Poison)
    return builder.constant(SpvOpUndef, type);

  const Type from = context.function.type(instruction.operands[0]);
  Words operands = context.ids_of(instruction.operands);
  const auto position = static_cast<uint32_t>(instruction.immediate);
  switch (op) {
  case Op::Copy:
    return emit_copy(context, code, to, operands[0], instruction.immediate);
  case Op::Select:
    return code.select(from, operands[0], to, operands[1], operands[2]);
  case Op::Compose:
    return std::ranges::all_of(operands, [&](Id id) { return context.constants.contains(id); })
               ? *context.constants.insert(builder.constant(SpvOpConstantComposite, type, operands)).first
               : code.value(SpvOpCompositeConstruct, type, operands);
  case Op::Extract:
    return code.value(SpvOpCompositeExtract, type, {operands[0], position});
  case Op::Insert:
    return code.value(SpvOpCompositeInsert, type, {operands[1], operands[0], position});
  case Op::ExtractAt:
    return code.value(SpvOpVectorExtractDynamic, type, operands);
  case Op::InsertAt:
    return code.value(SpvOpVectorInsertDynamic, type, operands);
  case Op::Shuffle:
    for (uint32_t n = 0; n < length(to); ++n)
      operands.push_back(ir::shuffle_pick(position, n));
    return code.value(SpvOpVectorShuffle, type, operands);
  default:
    return emit_arithmetic(code, op, from, to, std::move(operands));
  }
}

/// The instruction's first operand, masked to a position among `size` words.
Id masked_position(FunctionContext& context, Code& code, const ir::Instruction& instruction, size_t size) {
  return code.word(SpvOpBitwiseAnd,
                   {context.ids[instruction.operands[0]], context.builder.word(static_cast<uint32_t>(size) - 1)});
}

Id emit_launch_read(FunctionContext& context, Code& code, const ir::Instruction& instruction) {
  Runtime& runtime = context.runtime;
  const auto immediate = static_cast<uint32_t>(instruction.immediate);
  if (instruction.op == Op::LaneId)
    return runtime.lane_id(code, immediate);
  if (instruction.op == Op::WaveLane)
    return runtime.wave_lane(code);
  if (instruction.op == Op::GroupId)
    return runtime.group_id(code, immediate);
  if (instruction.op == Op::LaneInput)
    return code.word(SpvOpLoad, {runtime.row_word(code, immediate)});
  const Id position = instruction.op == Op::Input
                          ? context.builder.word(immediate)
                          : masked_position(context, code, instruction, context.inputs.uniform.size());
  return code.word(SpvOpLoad, {runtime.input_word(code, position)});
}

void emit_call(FunctionContext& context, Code& code, const ir::Instruction& call) {
  Words operands = context.ids_of(call.operands);
  operands.insert(operands.begin(), context.function_ids[call.callees[0]]);
  const Id type = result_type(context.builder, context.program.functions[call.callees[0]]);
  const Id results = code.value(SpvOpFunctionCall, type, operands);
  for (uint32_t n = 0; const ir::ValueId result : call.results)
    context.ids[result] =
        call.results.size() == 1 ? results : code.value(SpvOpCompositeExtract, context.type_of(result), {results, n++});
}

} // namespace

Words FunctionContext::ids_of(std::span<const ir::ValueId> values) const {
  Words words;
  for (const ir::ValueId value : values)
    words.push_back(ids[value]);
  return words;
}

Id FunctionContext::new_variable(Id type) {
  return variables.value(SpvOpVariable, builder.pointer(SpvStorageClassFunction, type), {SpvStorageClassFunction});
}

Id result_type(Builder& builder, const ir::Function& function) {
  Words types;
  for (const Type type : function.result_types)
    types.push_back(builder.type(type));
  return types.size() == 1 ? types[0] : builder.type(types.empty() ? SpvOpTypeVoid : SpvOpTypeStruct, types);
}

void emit_instruction(FunctionContext& context, Code& code, const ir::Instruction& instruction) {
  const auto place = [&] {
    if (instruction.op == Op::Save || instruction.op == Op::Restore)
      return context.runtime.frame_slot(instruction.immediate);
    return context.runtime.array_word(code, masked_position(context, code, instruction, context.program.array_words));
  };
  switch (ir::info(instruction.op).effect) {
  case ir::Effect::Pure:
    context.ids[instruction.results[0]] = emit_pure(context, code, instruction);
    break;
  case ir::Effect::ReadsLaunch:
    context.ids[instruction.results[0]] = emit_launch_read(context, code, instruction);
    break;
  case ir::Effect::ReadsMemory:
    context.ids[instruction.results[0]] = code.value(SpvOpLoad, context.type_of(instruction.results[0]), {place()});
    break;
  case ir::Effect::WritesMemory:
    code.put(SpvOpStore, {place(), context.ids[instruction.operands.back()]});
    break;
  case ir::Effect::WritesTrace:
    context.runtime.record(code, instruction.op == Op::Emit ? ir::Tag::Emit : ir::Tag::Yield,
                           context.function.type(instruction.operands[0]), context.ids[instruction.operands[0]]);
    break;
  case ir::Effect::Calls:
    emit_call(context, code, instruction);
    break;
  case ir::Effect::Echoes:
  case ir::Effect::MeetsWave:
    context.ids[instruction.results[0]] = emit_wave_op(context, code, instruction);
    break;
  case ir::Effect::MeetsGroup:
    emit_barrier(code, context.program.shared);
    break;
  case ir::Effect::ReadsShared:
  case ir::Effect::WritesShared:
    emit_shared_access(context, code, instruction,
                       masked_position(context, code, instruction, context.program.shared.words));
    break;
  }
}

} // namespace ravel::spirv::emitter
