#include "oracles/llvm/evaluator/scalars.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Operator.h>

#include <cmath>

namespace ravel::llvm_ir {
namespace {

using llvm::APFloat;
using llvm::APInt;
using llvm::Instruction;
using llvm::RoundingMode;
namespace intrinsic = llvm::Intrinsic;
constexpr RoundingMode nearest = RoundingMode::NearestTiesToEven;

const llvm::fltSemantics& semantics(const llvm::Value& value) {
  return value.getType()->getScalarType()->getFltSemantics();
}

llvm::FastMathFlags flags(const Scalars& x) {
  return llvm::isa<llvm::FPMathOperator>(x.source) ? x.source.getFastMathFlags() : llvm::FastMathFlags();
}

void apply_flags(Scalars& x, const APFloat& value) {
  // A function's attributes may let it flush denormals.
  x.open_if(value.isDenormal());
  x.open_if(value.isZero() && flags(x).noSignedZeros());
  x.poison_if((flags(x).noNaNs() && value.isNaN()) || (flags(x).noInfs() && value.isInfinity()));
}

APFloat read(Scalars& x, const APInt& bits) {
  APFloat value(semantics(*x.source.getOperand(0)), bits);
  apply_flags(x, value);
  return value;
}

/// Contraction only leaves out a rounding, so it changes no result that is `exact`.
APInt finish(Scalars& x, const APFloat& value, bool exact = false) {
  const llvm::FastMathFlags fast = flags(x);
  x.open_if(value.isNaN() || x.source.hasMetadata(llvm::LLVMContext::MD_fpmath) || fast.allowReassoc() ||
            fast.allowReciprocal() || (fast.allowContract() && !exact) || fast.approxFunc());
  apply_flags(x, value);
  return value.bitcastToAPInt();
}

/// `(a + 1) * b` may be contracted to `a * b + b`, whose zero can have the other sign.
bool may_lose_sign(const Scalars& x, const APFloat& value) {
  const auto is_sum = [](const llvm::Value* operand) {
    return llvm::Operator::getOpcode(operand) == Instruction::FAdd ||
           llvm::Operator::getOpcode(operand) == Instruction::FSub;
  };
  return value.isZero() && x.source.getOpcode() == Instruction::FMul && llvm::any_of(x.source.operand_values(), is_sum);
}

template <APFloat::opStatus (APFloat::*Operation)(const APFloat&, RoundingMode)>
APInt binary(Scalars& x) {
  APFloat value = read(x, x.a);
  const bool exact = (value.*Operation)(read(x, x.b), nearest) == APFloat::opOK;
  return finish(x, value, exact && x.source.getOpcode() != Instruction::FDiv && !may_lose_sign(x, value));
}

APInt remainder(Scalars& x) {
  APFloat value = read(x, x.a);
  value.mod(read(x, x.b));
  return finish(x, value);
}

template <APFloat (*Pick)(const APFloat&, const APFloat&)>
APInt extreme(Scalars& x) {
  const APFloat a = read(x, x.a);
  const APFloat b = read(x, x.b);
  // Releases differ on signalling NaNs, and on the order of the two zeros.
  x.open_if(a.isSignaling() || b.isSignaling() || (a.isZero() && b.isZero() && x.a != x.b));
  return finish(x, Pick(a, b), true);
}

template <bool MayRoundTwice>
APInt multiply_add(Scalars& x) {
  APFloat fused = read(x, x.a);
  const bool exact = fused.fusedMultiplyAdd(read(x, x.b), read(x, x.c), nearest) == APFloat::opOK;
  x.open_if(MayRoundTwice && !fused.bitwiseIsEqual((read(x, x.a) * read(x, x.b)) + read(x, x.c)));
  // Contraction may move a later addition inside, next to the product.
  APFloat product = read(x, x.a);
  return finish(x, fused, exact && product.multiply(read(x, x.b), nearest) == APFloat::opOK);
}

template <RoundingMode Mode>
APInt round(Scalars& x) {
  APFloat value = read(x, x.a);
  value.roundToIntegral(Mode);
  return finish(x, value, true);
}

APFloat converted(APFloat value, const llvm::fltSemantics& format) {
  bool inexact = false;
  value.convert(format, nearest, &inexact);
  return value;
}

APInt convert(Scalars& x) {
  const APFloat value = read(x, x.a);
  const APFloat result = converted(value, semantics(x.source));
  return finish(x, result, converted(result, value.getSemantics()).bitwiseIsEqual(value));
}

// A double has over twice the digits of a float, so rounding the double's root to a float gives the correctly rounded
// result.
APInt square_root(Scalars& x) {
  x.open_if(x.result_width > 64);
  const double root = std::sqrt(converted(read(x, x.a), APFloat::IEEEdouble()).convertToDouble());
  return finish(x, converted(APFloat(root), semantics(x.source)));
}

template <bool Signed, bool Saturating>
APInt to_integer(Scalars& x) {
  llvm::APSInt value(x.result_width, !Signed);
  bool exact = false;
  const bool invalid = read(x, x.a).convertToInteger(value, RoundingMode::TowardZero, &exact) == APFloat::opInvalidOp;
  x.poison_if(invalid && !Saturating);
  return value;
}

template <bool Signed>
APInt from_integer(Scalars& x) {
  APFloat value(semantics(x.source));
  value.convertFromAPInt(x.a, Signed, nearest);
  x.poison_if(!Signed && x.source.hasNonNeg() && x.a.isNegative());
  return finish(x, value);
}

APInt compare(Scalars& x) {
  return {1, llvm::FCmpInst::compare(read(x, x.a), read(x, x.b), llvm::cast<llvm::FCmpInst>(x.source).getPredicate())};
}

APInt classify(Scalars& x) { return {1, (read(x, x.a).classify() & x.b.getZExtValue()) != 0}; }

APInt scale(Scalars& x) {
  constexpr int64_t beyond_any_range = 1 << 20;
  const int64_t power = x.b.getSignificantBits() <= 21 ? x.b.getSExtValue()
                        : x.b.isNegative()             ? -beyond_any_range
                                                       : beyond_any_range;
  return finish(x, llvm::scalbn(read(x, x.a), static_cast<int>(power), nearest));
}

APInt median(Scalars& x) {
  std::array values{read(x, x.a), read(x, x.b), read(x, x.c)};
  // The chips differ on NaNs, and on the order of the two zeros.
  x.open_if(std::ranges::any_of(values, [](const APFloat& value) { return value.isNaN() || value.isNegZero(); }));
  return finish(
      x, llvm::maxnum(llvm::minnum(values[0], values[1]), llvm::minnum(llvm::maxnum(values[0], values[1]), values[2])));
}

/// A multiply-add that rounds twice, and flushes a denormal product.
APInt flushing_multiply_add(Scalars& x) {
  const APFloat product = read(x, x.a) * read(x, x.b);
  x.open_if(product.isDenormal());
  return finish(x, product + read(x, x.c));
}

/// A product in which zero times anything is zero.
APInt legacy_multiply(Scalars& x) {
  const APFloat a = read(x, x.a);
  const APFloat b = read(x, x.b);
  return finish(x, a.isZero() || b.isZero() ? APFloat::getZero(a.getSemantics()) : a * b);
}

template <bool Exponent>
APInt split_float(Scalars& x) {
  const APFloat value = read(x, x.a);
  int exponent = 0;
  const APFloat mantissa = llvm::frexp(value, exponent, nearest);
  x.open_if(!value.isFinite());
  return Exponent ? APInt(64, static_cast<uint64_t>(int64_t{exponent})).trunc(x.result_width) : finish(x, mantissa);
}

} // namespace

std::span<const ScalarOp> float_instructions() {
  static constexpr ScalarOp rows[] = {
      {Instruction::FAdd, binary<&APFloat::add>},
      {Instruction::FSub, binary<&APFloat::subtract>},
      {Instruction::FMul, binary<&APFloat::multiply>},
      {Instruction::FDiv, binary<&APFloat::divide>},
      {Instruction::FRem, remainder},
      {Instruction::FNeg, [](Scalars& x) { return finish(x, -read(x, x.a), true); }},
      {Instruction::FCmp, compare},
      {Instruction::FPExt, convert},
      {Instruction::FPTrunc, convert},
      {Instruction::FPToSI, to_integer<true, false>},
      {Instruction::FPToUI, to_integer<false, false>},
      {Instruction::SIToFP, from_integer<true>},
      {Instruction::UIToFP, from_integer<false>},
  };
  return rows;
}

std::span<const ScalarOp> float_intrinsics() {
  static constexpr ScalarOp rows[] = {
      {intrinsic::fabs, [](Scalars& x) { return finish(x, llvm::abs(read(x, x.a)), true); }},
      {intrinsic::copysign, [](Scalars& x) { return finish(x, APFloat::copySign(read(x, x.a), read(x, x.b)), true); }},
      {intrinsic::canonicalize, convert},
      {intrinsic::minnum, extreme<llvm::minnum>},
      {intrinsic::maxnum, extreme<llvm::maxnum>},
      {intrinsic::minimum, extreme<llvm::minimum>},
      {intrinsic::maximum, extreme<llvm::maximum>},
      {intrinsic::fma, multiply_add<false>},
      {intrinsic::fmuladd, multiply_add<true>},
      {intrinsic::sqrt, square_root},
      {intrinsic::floor, round<RoundingMode::TowardNegative>},
      {intrinsic::ceil, round<RoundingMode::TowardPositive>},
      {intrinsic::trunc, round<RoundingMode::TowardZero>},
      {intrinsic::round, round<RoundingMode::NearestTiesToAway>},
      {intrinsic::roundeven, round<nearest>},
      {intrinsic::rint, round<nearest>},
      {intrinsic::nearbyint, round<nearest>},
      {intrinsic::fptosi_sat, to_integer<true, true>},
      {intrinsic::fptoui_sat, to_integer<false, true>},
      {intrinsic::is_fpclass, classify},
      {intrinsic::ldexp, scale},
      {intrinsic::amdgcn_class, classify},
      {intrinsic::amdgcn_fmed3, median},
      {intrinsic::amdgcn_fmad_ftz, flushing_multiply_add},
      {intrinsic::amdgcn_fmul_legacy, legacy_multiply},
      {intrinsic::amdgcn_frexp_mant, split_float<false>},
      {intrinsic::amdgcn_frexp_exp, split_float<true>},
  };
  return rows;
}

} // namespace ravel::llvm_ir
