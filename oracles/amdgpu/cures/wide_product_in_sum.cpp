#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/vgpr.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

namespace ravel::cures {
namespace {

/// The cure applies only to factors of this width. A narrower one keeps its mask, and a sum of such products has a bug
/// of its own.
constexpr unsigned factor_bits = 24;

bool is_wide_product(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
  return call != nullptr && call->getType()->isIntegerTy(64) &&
         (call->getIntrinsicID() == llvm::Intrinsic::amdgcn_mul_u24 ||
          call->getIntrinsicID() == llvm::Intrinsic::amdgcn_mul_i24) &&
         llvm::any_of(call->args(), [&](const llvm::Value* factor) {
           return llvm::ComputeMaxSignificantBits(factor, call->getModule()->getDataLayout()) >= factor_bits;
         });
}

bool rewrite(llvm::Function& function) {
  bool changed = false;
  for (llvm::Instruction& sum : llvm::instructions(function))
    if (sum.getOpcode() == llvm::Instruction::Add)
      for (llvm::Use& operand : sum.operands())
        if (is_wide_product(*operand)) {
          operand.set(in_vgpr(operand, &sum));
          changed = true;
        }
  return changed;
}

} // namespace

/// A product of 24-bit operands ignores their upper bits, so their masks are dropped. Instruction selection then joins
/// it with a sum into a multiply-add that reads all 32 bits. This keeps each such product of 64 bits apart from its
/// sum.
oracles::Cure wide_product_in_sum() { return before_pass("wide-product-in-sum", "amdgpu-annotate-uniform", rewrite); }

} // namespace ravel::cures
