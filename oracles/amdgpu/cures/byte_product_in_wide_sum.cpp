#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/vgpr.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

namespace ravel::cures {
namespace {

bool is_product(const llvm::Instruction& value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
  return call == nullptr ? value.getOpcode() == llvm::Instruction::Mul
                         : call->getIntrinsicID() == llvm::Intrinsic::amdgcn_mul_u24 ||
                               call->getIntrinsicID() == llvm::Intrinsic::amdgcn_mul_i24;
}

bool is_product_of_bytes(const llvm::Value& value) {
  const auto* product = llvm::dyn_cast<llvm::Instruction>(&value);
  // An unsigned byte has one more bit, for its sign.
  const auto is_byte = [&](unsigned operand) {
    return llvm::ComputeMaxSignificantBits(product->getOperand(operand), product->getModule()->getDataLayout()) <= 9;
  };
  return product != nullptr && is_product(*product) && is_byte(0) && is_byte(1);
}

bool rewrite(llvm::Function& function) {
  bool changed = false;
  for (llvm::Instruction& sum : llvm::instructions(function))
    if (sum.getOpcode() == llvm::Instruction::Add && sum.getType()->isIntegerTy(64))
      for (llvm::Use& operand : sum.operands())
        if (is_product_of_bytes(*operand)) {
          operand.set(in_vgpr(operand, &sum));
          changed = true;
        }
  return changed;
}

} // namespace

/// A 64-bit sum of products of bytes becomes a `v_dot4`, which has 32 bits. This keeps each such product apart from its
/// sum.
oracles::Cure byte_product_in_wide_sum() {
  return before_pass("byte-product-in-wide-sum", first_pass_on_divergence, rewrite);
}

} // namespace ravel::cures
