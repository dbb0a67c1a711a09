#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/replacing.h"

namespace ravel::cures {
namespace {

llvm::Value* in_32_bits(llvm::IRBuilder<>& builder, llvm::IntrinsicInst& call) {
  llvm::Type* narrow = call.getArgOperand(0)->getType();
  if (narrow->getScalarSizeInBits() != 16)
    return nullptr;
  const bool is_signed = call.getIntrinsicID() == llvm::Intrinsic::smul_with_overflow;
  const auto extend = [&](llvm::Value* value) {
    return builder.CreateIntCast(value, narrow->getWithNewBitWidth(32), is_signed);
  };
  llvm::Value* left = extend(call.getArgOperand(0));
  llvm::Value* exact = builder.CreateMul(left, extend(call.getArgOperand(1)));
  llvm::Value* product = builder.CreateTrunc(exact, narrow);
  llvm::Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(call.getType()), product, 0);
  return builder.CreateInsertValue(pair, builder.CreateICmpNE(exact, extend(product)), 1);
}

bool rewrite(llvm::Function& function) {
  return replace_calls(function, {llvm::Intrinsic::smul_with_overflow, llvm::Intrinsic::umul_with_overflow},
                       in_32_bits);
}

} // namespace

/// The high half of a 16-bit product is taken from bit 32 on. This tests for overflow with a product of 32 bits.
oracles::Cure overflow_of_16_bit_product() { return before_pass("overflow-of-16-bit-product", last_ir_pass, rewrite); }

} // namespace ravel::cures
