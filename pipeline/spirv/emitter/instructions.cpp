#include "pipeline/spirv/emitter/instructions.h"

#include "support/assert.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace ravel::spirv::emitter {
namespace {

using ir::Op;
using ir::Type;

/// An op that is one instruction on the same operands.
struct Spelling {
  Op op;
  spv::Op on_integers;
  spv::Op on_booleans = spv::OpNop;
  GLSLstd450 extended = GLSLstd450Bad;
  bool masks_count = false;
};

constexpr Spelling spellings[] = {
    {Op::Add, spv::OpIAdd},
    {Op::Sub, spv::OpISub},
    {Op::Mul, spv::OpIMul},
    {Op::And, spv::OpBitwiseAnd, spv::OpLogicalAnd},
    {Op::Or, spv::OpBitwiseOr, spv::OpLogicalOr},
    {Op::Xor, spv::OpBitwiseXor, spv::OpLogicalNotEqual},
    {Op::Not, spv::OpNot, spv::OpLogicalNot},
    {.op = Op::Shl, .on_integers = spv::OpShiftLeftLogical, .masks_count = true},
    {.op = Op::LShr, .on_integers = spv::OpShiftRightLogical, .masks_count = true},
    {.op = Op::AShr, .on_integers = spv::OpShiftRightArithmetic, .masks_count = true},
    {.op = Op::UMin, .on_integers = spv::OpExtInst, .extended = GLSLstd450UMin},
    {.op = Op::UMax, .on_integers = spv::OpExtInst, .extended = GLSLstd450UMax},
    {.op = Op::SMin, .on_integers = spv::OpExtInst, .extended = GLSLstd450SMin},
    {.op = Op::SMax, .on_integers = spv::OpExtInst, .extended = GLSLstd450SMax},
    {Op::PopCount, spv::OpBitCount},
    {Op::Eq, spv::OpIEqual, spv::OpLogicalEqual},
    {Op::Ne, spv::OpINotEqual, spv::OpLogicalNotEqual},
    {Op::ULt, spv::OpULessThan},
    {Op::ULe, spv::OpULessThanEqual},
    {Op::SLt, spv::OpSLessThan},
    {Op::SLe, spv::OpSLessThanEqual},
    {Op::Select, spv::OpSelect, spv::OpSelect},
    {Op::ZExt, spv::OpUConvert},
    {Op::SExt, spv::OpSConvert},
    {Op::Trunc, spv::OpUConvert},
    {Op::Box, spv::OpCopyObject},
    {Op::Unbox, spv::OpCopyObject},
};

Id emit_copy(FunctionContext& context, Code& code, Type type, Id source, uint64_t spelling) {
  Builder& builder = context.builder;
  const Id scalar = builder.type(type);
  const auto from_pair = [&](Id pair) { return code.value(spv::OpCompositeExtract, scalar, {pair, 1}); };
  switch (spelling % 6) {
  case 0:
    return code.value(spv::OpCopyObject, scalar, {source});
  case 1:
    return code.value(type == Type::I1 ? spv::OpLogicalOr : spv::OpIAdd, scalar, {source, builder.constant(type, 0)});
  case 2:
    return code.value(spv::OpSelect, scalar, {builder.constant(Type::I1, 1), source, builder.constant(type, 0)});
  case 3:
    return from_pair(code.value(spv::OpCompositeConstruct, builder.type(spv::OpTypeVector, {scalar, 2}),
                                {builder.constant(type, 0), source}));
  case 4: {
    const Id pair = builder.type(spv::OpTypeStruct, {scalar, scalar});
    return from_pair(code.value(spv::OpCompositeInsert, pair, {source, builder.constant(spv::OpUndef, pair), 1}));
  }
  default: {
    const Id variable = context.new_variable(scalar);
    code.put(spv::OpStore, {variable, source});
    return code.value(spv::OpLoad, scalar, {variable});
  }
  }
}

Id emit_pure(FunctionContext& context, Code& code, const ir::Instruction& instruction) {
  Builder& builder = context.builder;
  const Op op = instruction.op;
  const Type to = context.function.type(instruction.results[0]);
  const Id type = builder.type(to);
  if (op == Op::Const)
    return builder.constant(to, instruction.immediate);
  if (op == Op::Poison)
    return builder.constant(spv::OpUndef, type);

  const Type from = context.function.type(instruction.operands[0]);
  Words operands = context.ids_of(instruction.operands);
  if (op == Op::Copy)
    return emit_copy(context, code, to, operands[0], instruction.immediate);
  // A Boolean is no integer in SPIR-V, so it has no conversions.
  if ((op == Op::ZExt || op == Op::SExt) && from == Type::I1)
    return code.value(spv::OpSelect, type,
                      {operands[0], builder.constant(to, op == Op::ZExt ? 1 : bit_mask(to)), builder.constant(to, 0)});
  if (op == Op::Trunc && to == Type::I1) {
    const Id bit = code.value(spv::OpBitwiseAnd, builder.type(from), {operands[0], builder.constant(from, 1)});
    return code.value(spv::OpINotEqual, type, {bit, builder.constant(from, 0)});
  }
  // Vulkan allows OpBitCount only on 32 bits.
  if (op == Op::PopCount && from == Type::I64) {
    const auto [low, high] = code.halves(operands[0]);
    const Id sum = code.word(spv::OpIAdd, {code.word(spv::OpBitCount, {low}), code.word(spv::OpBitCount, {high})});
    return code.value(spv::OpUConvert, type, {sum});
  }

  const Spelling* spelling = std::ranges::find(spellings, op, &Spelling::op);
  RAVEL_ASSERT(spelling != std::end(spellings));
  if (spelling->masks_count)
    operands[1] = code.value(spv::OpBitwiseAnd, type, {operands[1], builder.constant(to, bit_width(to) - 1)});
  if (spelling->extended != GLSLstd450Bad)
    operands.insert(operands.begin(), {builder.extended_set(), spelling->extended});
  return code.value(from == Type::I1 ? spelling->on_booleans : spelling->on_integers, type, operands);
}

/// The first operand, as a position among `size` words.
Id masked_position(FunctionContext& context, Code& code, const ir::Instruction& instruction, size_t size) {
  return code.word(spv::OpBitwiseAnd,
                   {context.ids[instruction.operands[0]], context.builder.word(static_cast<uint32_t>(size) - 1)});
}

Id emit_launch_read(FunctionContext& context, Code& code, const ir::Instruction& instruction) {
  Runtime& runtime = context.runtime;
  const auto immediate = static_cast<uint32_t>(instruction.immediate);
  if (instruction.op == Op::LaneId)
    return runtime.lane_id(code, immediate);
  if (instruction.op == Op::GroupId)
    return runtime.group_id(code, immediate);
  if (instruction.op == Op::LaneInput)
    return code.word(spv::OpLoad, {runtime.row_word(code, immediate)});
  const Id position = instruction.op == Op::Input
                          ? context.builder.word(immediate)
                          : masked_position(context, code, instruction, context.subject.inputs.uniform.size());
  return code.word(spv::OpLoad, {runtime.input_word(code, position)});
}

void emit_call(FunctionContext& context, Code& code, const ir::Instruction& call) {
  Words operands = context.ids_of(call.operands);
  operands.insert(operands.begin(), context.function_ids[call.callees[0]]);
  const Id type = result_type(context.builder, context.subject.program.functions[call.callees[0]]);
  const Id results = code.value(spv::OpFunctionCall, type, operands);
  for (uint32_t n = 0; const ir::ValueId result : call.results)
    context.ids[result] = call.results.size() == 1
                              ? results
                              : code.value(spv::OpCompositeExtract, context.type_of(result), {results, n++});
}

} // namespace

Words FunctionContext::ids_of(std::span<const ir::ValueId> values) const {
  Words words;
  for (const ir::ValueId value : values)
    words.push_back(ids[value]);
  return words;
}

Id FunctionContext::new_variable(Id type) {
  return variables.value(spv::OpVariable, builder.pointer(spv::StorageClassFunction, type),
                         {spv::StorageClassFunction});
}

Id result_type(Builder& builder, const ir::Function& function) {
  Words types;
  for (const Type type : function.result_types)
    types.push_back(builder.type(type));
  return types.size() == 1 ? types[0] : builder.type(types.empty() ? spv::OpTypeVoid : spv::OpTypeStruct, types);
}

void emit_instruction(FunctionContext& context, Code& code, const ir::Instruction& instruction) {
  const auto array_word = [&] {
    return context.runtime.array_word(code,
                                      masked_position(context, code, instruction, context.subject.program.array_words));
  };
  switch (ir::info(instruction.op).effect) {
  case ir::Effect::Pure:
    context.ids[instruction.results[0]] = emit_pure(context, code, instruction);
    break;
  case ir::Effect::ReadsLaunch:
    context.ids[instruction.results[0]] = emit_launch_read(context, code, instruction);
    break;
  case ir::Effect::ReadsArray:
    context.ids[instruction.results[0]] = code.word(spv::OpLoad, {array_word()});
    break;
  case ir::Effect::WritesArray:
    code.put(spv::OpStore, {array_word(), context.ids[instruction.operands[1]]});
    break;
  case ir::Effect::WritesTrace:
    context.runtime.record(code, instruction.op == Op::Emit ? ir::Tag::Emit : ir::Tag::Yield,
                           context.function.type(instruction.operands[0]), context.ids[instruction.operands[0]]);
    break;
  case ir::Effect::Calls:
    emit_call(context, code, instruction);
    break;
  }
}

} // namespace ravel::spirv::emitter
