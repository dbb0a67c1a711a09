#include "oracles/llvm/evaluator/scalars.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Operator.h>

namespace ravel::llvm_ir {
namespace {

using llvm::APInt;
using llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;
namespace ops = llvm::APIntOps;
using Checked = APInt (APInt::*)(const APInt&, bool&) const;

template <Checked Operation>
APInt overflows(Scalars& x) {
  bool overflow = false;
  (void)(x.a.*Operation)(x.b, overflow);
  return {1, overflow};
}

/// Applies `nsw` and `nuw`.
template <Checked Signed, Checked Unsigned>
void check_wrap(Scalars& x) {
  x.poison_if(x.source.hasNoSignedWrap() && overflows<Signed>(x).isOne());
  x.poison_if(x.source.hasNoUnsignedWrap() && overflows<Unsigned>(x).isOne());
}

APInt add(Scalars& x) { return x.a + x.b; }
APInt subtract(Scalars& x) { return x.a - x.b; }
APInt multiply(Scalars& x) { return x.a * x.b; }
APInt bit_and(Scalars& x) { return x.a & x.b; }
APInt bit_or(Scalars& x) { return x.a | x.b; }
APInt bit_xor(Scalars& x) { return x.a ^ x.b; }
APInt umin(Scalars& x) { return ops::umin(x.a, x.b); }
APInt umax(Scalars& x) { return ops::umax(x.a, x.b); }
APInt smin(Scalars& x) { return ops::smin(x.a, x.b); }
APInt smax(Scalars& x) { return ops::smax(x.a, x.b); }
APInt resize(Scalars& x) { return x.a.zextOrTrunc(x.result_width); }

template <APInt (*Compute)(Scalars&), Checked Signed, Checked Unsigned>
APInt wrapping(Scalars& x) {
  check_wrap<Signed, Unsigned>(x);
  return Compute(x);
}

unsigned shift_count(Scalars& x) {
  x.poison_if(x.b.uge(x.a.getBitWidth()));
  return static_cast<unsigned>(x.b.getLimitedValue(x.a.getBitWidth() - 1));
}

APInt shift_left(Scalars& x) {
  check_wrap<&APInt::sshl_ov, &APInt::ushl_ov>(x);
  return x.a.shl(shift_count(x));
}

template <bool Signed>
APInt shift_right(Scalars& x) {
  const unsigned count = shift_count(x);
  x.poison_if(x.source.isExact() && x.a.countr_zero() < count);
  return Signed ? x.a.ashr(count) : x.a.lshr(count);
}

template <bool Signed, bool Quotient>
APInt divide(Scalars& x) {
  x.undefined = x.b.isZero() || (Signed && x.a.isMinSignedValue() && x.b.isAllOnes());
  if (x.undefined)
    return x.a;
  APInt remainder = Signed ? x.a.srem(x.b) : x.a.urem(x.b);
  if (!Quotient)
    return remainder;
  x.poison_if(x.source.isExact() && !remainder.isZero());
  return Signed ? x.a.sdiv(x.b) : x.a.udiv(x.b);
}

APInt disjoint_or(Scalars& x) {
  x.poison_if(llvm::cast<llvm::PossiblyDisjointInst>(x.source).isDisjoint() && x.a.intersects(x.b));
  return x.a | x.b;
}

APInt compare(Scalars& x) {
  // The one flag of a comparison is `samesign`.
  x.poison_if(x.source.hasPoisonGeneratingFlags() && x.a.isNegative() != x.b.isNegative());
  return {1, llvm::ICmpInst::compare(x.a, x.b, llvm::cast<llvm::ICmpInst>(x.source).getPredicate())};
}

APInt truncate(Scalars& x) {
  x.poison_if(x.source.hasNoSignedWrap() && !x.a.isSignedIntN(x.result_width));
  x.poison_if(x.source.hasNoUnsignedWrap() && !x.a.isIntN(x.result_width));
  return resize(x);
}

APInt zero_extend(Scalars& x) {
  x.poison_if(x.source.hasNonNeg() && x.a.isNegative());
  return resize(x);
}

template <bool Leading>
APInt count_zeros(Scalars& x) {
  x.poison_if(x.b.isOne() && x.a.isZero());
  return {x.result_width, Leading ? x.a.countl_zero() : x.a.countr_zero()};
}

APInt absolute(Scalars& x) {
  x.poison_if(x.b.isOne() && x.a.isMinSignedValue());
  return x.a.abs();
}

template <bool Left>
APInt funnel_shift(Scalars& x) {
  const auto count = static_cast<unsigned>(x.c.urem(x.result_width));
  return x.a.concat(x.b).extractBits(x.result_width, Left ? x.result_width - count : count);
}

APInt ordering(const Scalars& x, bool less) {
  return less ? APInt::getAllOnes(x.result_width) : APInt(x.result_width, x.a != x.b);
}

template <bool Signed, unsigned Shift>
APInt multiply_24(Scalars& x) {
  const auto widen = [](const APInt& value) { return Signed ? value.trunc(24).sext(64) : value.trunc(24).zext(64); };
  return (widen(x.a) * widen(x.b)).lshr(Shift).zextOrTrunc(x.result_width);
}

/// The field of `c` bits at bit `b`. The hardware takes both modulo 32, whereas LLVM folds a wider field in another
/// way.
template <bool Signed>
APInt bit_field(Scalars& x) {
  const uint64_t start = x.b.getZExtValue() % 32;
  const uint64_t width = x.c.getZExtValue() % 32;
  x.open_if(x.result_width != 32 || x.b.uge(32) || x.c.uge(32) || start + width > 32);
  if (width == 0 || start + width > x.result_width)
    return APInt::getZero(x.result_width);
  const APInt field = x.a.extractBits(static_cast<unsigned>(width), static_cast<unsigned>(start));
  return Signed ? field.sext(x.result_width) : field.zext(x.result_width);
}

/// Each byte of `c` picks a byte of `a:b`, the sign of one of its halfwords, zeros or ones.
APInt permute_bytes(Scalars& x) {
  const uint64_t both = (x.a.getZExtValue() << 32) | x.b.getZExtValue();
  uint64_t word = 0;
  for (uint32_t shift = 0; shift < 32; shift += 8) {
    const uint64_t choice = (x.c.getZExtValue() >> shift) & 0xff;
    const bool ones = choice >= 8 && (choice < 12 ? ((both >> ((16 * (choice - 8)) + 15)) & 1) != 0 : choice > 12);
    word |= (choice < 8 ? (both >> (8 * choice)) & 0xff : ones ? 0xff : 0) << shift;
  }
  return {32, word};
}

} // namespace

std::span<const ScalarOp> integer_instructions() {
  static constexpr ScalarOp rows[] = {
      {Instruction::Add, wrapping<add, &APInt::sadd_ov, &APInt::uadd_ov>},
      {Instruction::Sub, wrapping<subtract, &APInt::ssub_ov, &APInt::usub_ov>},
      {Instruction::Mul, wrapping<multiply, &APInt::smul_ov, &APInt::umul_ov>},
      {Instruction::UDiv, divide<false, true>},
      {Instruction::SDiv, divide<true, true>},
      {Instruction::URem, divide<false, false>},
      {Instruction::SRem, divide<true, false>},
      {Instruction::Shl, shift_left},
      {Instruction::LShr, shift_right<false>},
      {Instruction::AShr, shift_right<true>},
      {Instruction::And, bit_and},
      {Instruction::Or, disjoint_or},
      {Instruction::Xor, bit_xor},
      {Instruction::ICmp, compare},
      {Instruction::Trunc, truncate},
      {Instruction::ZExt, zero_extend},
      {Instruction::SExt, [](Scalars& x) { return x.a.sext(x.result_width); }},
  };
  return rows;
}

std::span<const ScalarOp> integer_intrinsics() {
  static constexpr ScalarOp rows[] = {
      {intrinsic::umin, umin},
      {intrinsic::umax, umax},
      {intrinsic::smin, smin},
      {intrinsic::smax, smax},
      {intrinsic::abs, absolute},
      {intrinsic::ctpop, [](Scalars& x) { return APInt(x.result_width, x.a.popcount()); }},
      {intrinsic::ctlz, count_zeros<true>},
      {intrinsic::cttz, count_zeros<false>},
      {intrinsic::bswap, [](Scalars& x) { return x.a.byteSwap(); }},
      {intrinsic::bitreverse, [](Scalars& x) { return x.a.reverseBits(); }},
      {intrinsic::fshl, funnel_shift<true>},
      {intrinsic::fshr, funnel_shift<false>},
      {intrinsic::uadd_sat, [](Scalars& x) { return x.a.uadd_sat(x.b); }},
      {intrinsic::sadd_sat, [](Scalars& x) { return x.a.sadd_sat(x.b); }},
      {intrinsic::usub_sat, [](Scalars& x) { return x.a.usub_sat(x.b); }},
      {intrinsic::ssub_sat, [](Scalars& x) { return x.a.ssub_sat(x.b); }},
      {intrinsic::ucmp, [](Scalars& x) { return ordering(x, x.a.ult(x.b)); }},
      {intrinsic::scmp, [](Scalars& x) { return ordering(x, x.a.slt(x.b)); }},
      {intrinsic::uadd_with_overflow, add},
      {intrinsic::sadd_with_overflow, add},
      {intrinsic::usub_with_overflow, subtract},
      {intrinsic::ssub_with_overflow, subtract},
      {intrinsic::umul_with_overflow, multiply},
      {intrinsic::smul_with_overflow, multiply},
      {intrinsic::expect, resize},
      {intrinsic::expect_with_probability, resize},
      {intrinsic::amdgcn_ubfe, bit_field<false>},
      {intrinsic::amdgcn_sbfe, bit_field<true>},
      {intrinsic::amdgcn_perm, permute_bytes},
      {intrinsic::amdgcn_mul_u24, multiply_24<false, 0>},
      {intrinsic::amdgcn_mul_i24, multiply_24<true, 0>},
      {intrinsic::amdgcn_mulhi_u24, multiply_24<false, 32>},
      {intrinsic::amdgcn_mulhi_i24, multiply_24<true, 32>},
  };
  return rows;
}

std::span<const ScalarOp> overflow_bits() {
  static constexpr ScalarOp rows[] = {
      {intrinsic::uadd_with_overflow, overflows<&APInt::uadd_ov>},
      {intrinsic::sadd_with_overflow, overflows<&APInt::sadd_ov>},
      {intrinsic::usub_with_overflow, overflows<&APInt::usub_ov>},
      {intrinsic::ssub_with_overflow, overflows<&APInt::ssub_ov>},
      {intrinsic::umul_with_overflow, overflows<&APInt::umul_ov>},
      {intrinsic::smul_with_overflow, overflows<&APInt::smul_ov>},
  };
  return rows;
}

std::span<const ScalarOp> reductions() {
  static constexpr ScalarOp rows[] = {
      {intrinsic::vector_reduce_add, add},     {intrinsic::vector_reduce_mul, multiply},
      {intrinsic::vector_reduce_and, bit_and}, {intrinsic::vector_reduce_or, bit_or},
      {intrinsic::vector_reduce_xor, bit_xor}, {intrinsic::vector_reduce_umin, umin},
      {intrinsic::vector_reduce_umax, umax},   {intrinsic::vector_reduce_smin, smin},
      {intrinsic::vector_reduce_smax, smax},
  };
  return rows;
}

std::span<const ScalarOp> atomic_updates() {
  using Update = llvm::AtomicRMWInst;
  static constexpr ScalarOp rows[] = {
      {Update::Add, add},
      {Update::Sub, subtract},
      {Update::And, bit_and},
      {Update::Or, bit_or},
      {Update::Xor, bit_xor},
      {Update::UMin, umin},
      {Update::UMax, umax},
      {Update::Min, smin},
      {Update::Max, smax},
      {Update::Nand, [](Scalars& x) { return ~(x.a & x.b); }},
      {Update::UIncWrap, [](Scalars& x) { return x.a.uge(x.b) ? APInt::getZero(x.result_width) : x.a + 1; }},
      {Update::UDecWrap, [](Scalars& x) { return x.a.isZero() || x.a.ugt(x.b) ? x.b : x.a - 1; }},
  };
  return rows;
}

} // namespace ravel::llvm_ir
