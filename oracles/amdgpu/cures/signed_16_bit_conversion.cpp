#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/replacing.h"
#include "oracles/amdgpu/cures/vgpr.h"

#include <llvm/IR/PatternMatch.h>

namespace ravel::cures {
namespace {

llvm::Value* through_32_bits(llvm::IRBuilder<>& builder, llvm::IntrinsicInst& call) {
  llvm::Value* source = call.getArgOperand(0);
  if (call.getType()->getScalarSizeInBits() != 16 || source->getType()->getScalarType()->isHalfTy())
    return nullptr;
  llvm::Type* wide = call.getType()->getWithNewBitWidth(32);
  llvm::Value* value = builder.CreateIntrinsic(wide, llvm::Intrinsic::fptosi_sat, {source});
  value = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, value, llvm::ConstantInt::getSigned(wide, INT16_MAX));
  value = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, llvm::ConstantInt::getSigned(wide, INT16_MIN));
  return builder.CreateTrunc(value, call.getType());
}

/// Instruction selection makes the same conversion of an `fptosi` that is clamped to 16 bits. The expansion of a short
/// division ends with an `fptosi`.
bool hide_clamped_conversions(llvm::Function& function) {
  namespace pattern = llvm::PatternMatch;
  const auto is_bound = [](llvm::Value* value) {
    const llvm::APInt* bound = nullptr;
    return match(value, pattern::m_APInt(bound)) && (*bound == INT16_MAX || -*bound == -INT16_MIN);
  };
  const auto compares_with_bound = [&](llvm::User* user) {
    return llvm::isa<llvm::MinMaxIntrinsic, llvm::ICmpInst>(user) && llvm::any_of(user->operand_values(), is_bound);
  };
  bool changed = false;
  for (llvm::Instruction& value : llvm::instructions(function)) {
    if (!llvm::isa<llvm::FPToSIInst>(value) || !fits_vgprs(value) || llvm::none_of(value.users(), compares_with_bound))
      continue;
    llvm::Instruction* hidden = in_vgpr(&value, value.getNextNode());
    value.replaceUsesWithIf(hidden, [&](const llvm::Use& use) { return use.getUser() != hidden; });
    changed = true;
  }
  return changed;
}

bool rewrite(llvm::Function& function) {
  const bool hid = hide_clamped_conversions(function);
  return replace_calls(function, {llvm::Intrinsic::fptosi_sat}, through_32_bits) || hid;
}

} // namespace

/// Before gfx11, `fptosi.sat` to `i16` clamps with a lower bound of +0x8000. This converts to 32 bits, and clamps in
/// the IR.
oracles::Cure signed_16_bit_conversion() { return before_pass("signed-16-bit-conversion", last_ir_pass, rewrite); }

} // namespace ravel::cures
