#include "pipeline/spirv/emitter/arithmetic.h"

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
  SpvOp on_numbers;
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
    {.op = Op::Shl, .on_numbers = SpvOpShiftLeftLogical, .masks_count = true},
    {.op = Op::LShr, .on_numbers = SpvOpShiftRightLogical, .masks_count = true},
    {.op = Op::AShr, .on_numbers = SpvOpShiftRightArithmetic, .masks_count = true},
    {.op = Op::UMin, .on_numbers = SpvOpExtInst, .extended = GLSLstd450UMin},
    {.op = Op::UMax, .on_numbers = SpvOpExtInst, .extended = GLSLstd450UMax},
    {.op = Op::SMin, .on_numbers = SpvOpExtInst, .extended = GLSLstd450SMin},
    {.op = Op::SMax, .on_numbers = SpvOpExtInst, .extended = GLSLstd450SMax},
    {Op::PopCount, SpvOpBitCount},
    {Op::Eq, SpvOpIEqual, SpvOpLogicalEqual},
    {Op::Ne, SpvOpINotEqual, SpvOpLogicalNotEqual},
    {Op::ULt, SpvOpULessThan},
    {Op::ULe, SpvOpULessThanEqual},
    {Op::SLt, SpvOpSLessThan},
    {Op::SLe, SpvOpSLessThanEqual},
    {Op::ZExt, SpvOpUConvert},
    {Op::SExt, SpvOpSConvert},
    {Op::Trunc, SpvOpUConvert},
    {Op::Box, SpvOpCopyObject},
    {Op::Unbox, SpvOpCopyObject},
    {Op::UDiv, SpvOpUDiv},
    {Op::URem, SpvOpUMod},
    {Op::SDiv, SpvOpSDiv},
    {Op::BitReverse, SpvOpBitReverse},
    {Op::UField, SpvOpBitFieldUExtract},
    {Op::SField, SpvOpBitFieldSExtract},
    {Op::UMulHigh, SpvOpUMulExtended},
    {Op::SMulHigh, SpvOpSMulExtended},
    {Op::UAddOverflow, SpvOpIAddCarry},
    {Op::USubOverflow, SpvOpISubBorrow},
    {Op::FAdd, SpvOpFAdd},
    {Op::FSub, SpvOpFSub},
    {Op::FMul, SpvOpFMul},
    {Op::FNeg, SpvOpFNegate},
    {Op::FEq, SpvOpFOrdEqual},
    {Op::FNe, SpvOpFUnordNotEqual},
    {Op::FLt, SpvOpFOrdLessThan},
    {Op::FLe, SpvOpFOrdLessThanEqual},
    {Op::SToF, SpvOpConvertSToF},
    {Op::UToF, SpvOpConvertUToF},
    {Op::FToS, SpvOpConvertFToS},
    {Op::FToU, SpvOpConvertFToU},
    {Op::FConvert, SpvOpFConvert},
    {Op::Bitcast, SpvOpBitcast},
    {Op::SetField, SpvOpBitFieldInsert},
    {.op = Op::Abs, .on_numbers = SpvOpExtInst, .extended = GLSLstd450SAbs},
    {.op = Op::Clz, .on_numbers = SpvOpExtInst, .extended = GLSLstd450FindUMsb},
    {.op = Op::Ctz, .on_numbers = SpvOpExtInst, .extended = GLSLstd450FindILsb},
    {.op = Op::Fma, .on_numbers = SpvOpExtInst, .extended = GLSLstd450Fma},
    {.op = Op::FAbs, .on_numbers = SpvOpExtInst, .extended = GLSLstd450FAbs},
    {.op = Op::FMin, .on_numbers = SpvOpExtInst, .extended = GLSLstd450FMin},
    {.op = Op::FMax, .on_numbers = SpvOpExtInst, .extended = GLSLstd450FMax},
    {.op = Op::FFloor, .on_numbers = SpvOpExtInst, .extended = GLSLstd450Floor},
    {.op = Op::FCeil, .on_numbers = SpvOpExtInst, .extended = GLSLstd450Ceil},
    {.op = Op::FTrunc, .on_numbers = SpvOpExtInst, .extended = GLSLstd450Trunc},
    {.op = Op::FRound, .on_numbers = SpvOpExtInst, .extended = GLSLstd450RoundEven},
};

const Spelling* find_spelling(Op op) {
  const Spelling* spelling = std::ranges::find(spellings, op, &Spelling::op);
  return spelling == std::end(spellings) ? nullptr : spelling;
}

} // namespace

// The signed remainder has no row, since Vulkan leaves it undefined for a negative operand.
bool lacks(Op op, Type type) {
  switch (op) {
  case Op::PopCount:
  case Op::Clz:
  case Op::Ctz:
  case Op::BitReverse:
    return bit_width(type) != 32;
  // SPIR-V's bit field instructions take one offset and one count for a whole vector, where the case has one for each
  // element.
  case Op::UField:
  case Op::SField:
  case Op::SetField:
    return type != Type::I32;
  // These exist on other widths, but no shading language reaches them there.
  case Op::UMulHigh:
  case Op::SMulHigh:
  case Op::UAddOverflow:
  case Op::USubOverflow:
    return bit_width(type) != 32;
  default:
    return find_spelling(op) == nullptr;
  }
}

Id emit_arithmetic(Code& code, Op op, Type from, Type to, Words operands) {
  Builder& builder = code.builder;
  const Id type = builder.type(to);
  const Id own_type = builder.type(from);
  // A Boolean is no integer in SPIR-V, so it has no conversions.
  if ((op == Op::ZExt || op == Op::SExt) && element(from) == Type::I1)
    return code.value(SpvOpSelect, type,
                      {operands[0], builder.constant(to, op == Op::ZExt ? 1 : bit_mask(to)), builder.constant(to, 0)});
  if (op == Op::Trunc && element(to) == Type::I1) {
    const Id bit = code.value(SpvOpBitwiseAnd, own_type, {operands[0], builder.constant(from, 1)});
    return code.value(SpvOpINotEqual, type, {bit, builder.constant(from, 0)});
  }

  const Spelling* spelling = find_spelling(op);
  RAVEL_ASSERT(spelling != nullptr);
  // These instructions give a pair, whose second member is the carry or the high half.
  if (spelling->on_numbers >= SpvOpIAddCarry && spelling->on_numbers <= SpvOpSMulExtended) {
    const Id pair = code.value(spelling->on_numbers, builder.type(SpvOpTypeStruct, {own_type, own_type}), operands);
    const Id high = code.value(SpvOpCompositeExtract, own_type, {pair, 1});
    return to == from ? high : code.value(SpvOpINotEqual, type, {high, builder.constant(from, 0)});
  }
  if (spelling->masks_count)
    operands[1] = code.value(SpvOpBitwiseAnd, type, {operands[1], builder.constant(to, bit_width(to) - 1)});
  if (spelling->extended != GLSLstd450Bad)
    operands.insert(operands.begin(), {builder.extended_set(), spelling->extended});
  const Id result =
      code.value(element(from) == Type::I1 ? spelling->on_booleans : spelling->on_numbers, type, operands);
  // FindUMsb and FindILsb give the position of a bit, or -1 if none is set.
  if (op == Op::Clz)
    return code.value(SpvOpISub, type, {builder.constant(to, 31), result});
  return op == Op::Ctz ? emit_arithmetic(code, Op::UMin, to, to, {result, builder.constant(to, 32)}) : result;
}

} // namespace ravel::spirv::emitter
