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
  SpvOp on_integers;
  SpvOp on_booleans = SpvOpNop;
  GLSLstd450 extended = GLSLstd450Bad;
  bool masks_count = false;
};

constexpr Spelling spellings[] = {
    {Op::Add, SpvOpIAdd},
    {Op::Sub, SpvOpISub},
    {Op::Mul, SpvOpIMul},
    {Op::And, SpvOpBitwiseAnd, SpvOpLogicalAnd},
    {Op::Or, SpvOpBitwiseOr, SpvOpLogicalOr},
    {Op::Xor, SpvOpBitwiseXor, SpvOpLogicalNotEqual},
    {Op::Not, SpvOpNot, SpvOpLogicalNot},
    {.op = Op::Shl, .on_integers = SpvOpShiftLeftLogical, .masks_count = true},
    {.op = Op::LShr, .on_integers = SpvOpShiftRightLogical, .masks_count = true},
    {.op = Op::AShr, .on_integers = SpvOpShiftRightArithmetic, .masks_count = true},
    {.op = Op::UMin, .on_integers = SpvOpExtInst, .extended = GLSLstd450UMin},
    {.op = Op::UMax, .on_integers = SpvOpExtInst, .extended = GLSLstd450UMax},
    {.op = Op::SMin, .on_integers = SpvOpExtInst, .extended = GLSLstd450SMin},
    {.op = Op::SMax, .on_integers = SpvOpExtInst, .extended = GLSLstd450SMax},
    {Op::PopCount, SpvOpBitCount},
    {Op::Eq, SpvOpIEqual, SpvOpLogicalEqual},
    {Op::Ne, SpvOpINotEqual, SpvOpLogicalNotEqual},
    {Op::ULt, SpvOpULessThan},
    {Op::ULe, SpvOpULessThanEqual},
    {Op::SLt, SpvOpSLessThan},
    {Op::SLe, SpvOpSLessThanEqual},
    {Op::Select, SpvOpSelect, SpvOpSelect},
    {Op::ZExt, SpvOpUConvert},
    {Op::SExt, SpvOpSConvert},
    {Op::Trunc, SpvOpUConvert},
    {Op::Box, SpvOpCopyObject},
    {Op::Unbox, SpvOpCopyObject},
};

Id emit_copy(FunctionContext& context, Code& code, Type type, Id source, uint64_t spelling) {
  Builder& builder = context.builder;
  const Id scalar = builder.type(type);
  const auto from_pair = [&](Id pair) { return code.value(SpvOpCompositeExtract, scalar, {pair, 1}); };
  switch (spelling % 6) {
  case 0:
    return code.value(SpvOpCopyObject, scalar, {source});
  case 1:
    return code.value(type == Type::I1 ? SpvOpLogicalOr : SpvOpIAdd, scalar, {source, builder.constant(type, 0)});
  case 2:
    return code.value(SpvOpSelect, scalar, {builder.constant(Type::I1, 1), source, builder.constant(type, 0)});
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
    return builder.constant(to, instruction.immediate);
  if (op == Op::Poison)
    return builder.constant(SpvOpUndef, type);

  const Type from = context.function.type(instruction.operands[0]);
  Words operands = context.ids_of(instruction.operands);
  if (op == Op::Copy)
    return emit_copy(context, code, to, operands[0], instruction.immediate);
  // A Boolean is no integer in SPIR-V, so it has no conversions.
  if ((op == Op::ZExt || op == Op::SExt) && from == Type::I1)
    return code.value(SpvOpSelect, type,
                      {operands[0], builder.constant(to, op == Op::ZExt ? 1 : bit_mask(to)), builder.constant(to, 0)});
  if (op == Op::Trunc && to == Type::I1) {
    const Id bit = code.value(SpvOpBitwiseAnd, builder.type(from), {operands[0], builder.constant(from, 1)});
    return code.value(SpvOpINotEqual, type, {bit, builder.constant(from, 0)});
  }
  // Vulkan allows OpBitCount only on 32 bits.
  if (op == Op::PopCount && from == Type::I64) {
    const auto [low, high] = code.halves(operands[0]);
    const Id sum = code.word(SpvOpIAdd, {code.word(SpvOpBitCount, {low}), code.word(SpvOpBitCount, {high})});
    return code.value(SpvOpUConvert, type, {sum});
  }

  const Spelling* spelling = std::ranges::find(spellings, op, &Spelling::op);
  RAVEL_ASSERT(spelling != std::end(spellings));
  if (spelling->masks_count)
    operands[1] = code.value(SpvOpBitwiseAnd, type, {operands[1], builder.constant(to, bit_width(to) - 1)});
  if (spelling->extended != GLSLstd450Bad)
    operands.insert(operands.begin(), {builder.extended_set(), spelling->extended});
  return code.value(from == Type::I1 ? spelling->on_booleans : spelling->on_integers, type, operands);
}

/// The first operand, as a position among `size` words.
Id masked_position(FunctionContext& context, Code& code, const ir::Instruction& instruction, size_t size) {
  return code.word(SpvOpBitwiseAnd,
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
  const auto array_word = [&] {
    return context.runtime.array_word(code, masked_position(context, code, instruction, context.program.array_words));
  };
  switch (ir::info(instruction.op).effect) {
  case ir::Effect::Pure:
    context.ids[instruction.results[0]] = emit_pure(context, code, instruction);
    break;
  case ir::Effect::ReadsLaunch:
    context.ids[instruction.results[0]] = emit_launch_read(context, code, instruction);
    break;
  case ir::Effect::ReadsArray:
    context.ids[instruction.results[0]] = code.word(SpvOpLoad, {array_word()});
    break;
  case ir::Effect::WritesArray:
    code.put(SpvOpStore, {array_word(), context.ids[instruction.operands[1]]});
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
