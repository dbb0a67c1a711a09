#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/replacing.h"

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

bool rewrite(llvm::Function& function) {
  return replace_calls(function, {llvm::Intrinsic::fptosi_sat}, through_32_bits);
}

} // namespace

/// Before gfx11, `fptosi.sat` to `i16` clamps with a lower bound of +0x8000. This converts to 32 bits, and clamps in
/// the IR.
oracles::Cure signed_16_bit_conversion() { return before_pass("signed-16-bit-conversion", last_ir_pass, rewrite); }

} // namespace ravel::cures
