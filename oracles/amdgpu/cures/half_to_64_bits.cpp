#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/replacing.h"

namespace ravel::cures {
namespace {

llvm::Value* from_float(llvm::IRBuilder<>& builder, llvm::IntrinsicInst& call) {
  llvm::Value* source = call.getArgOperand(0);
  if (call.getType()->getScalarSizeInBits() != 64 || !source->getType()->getScalarType()->isHalfTy())
    return nullptr;
  llvm::Value* extended = builder.CreateFPExt(source, source->getType()->getWithNewType(builder.getFloatTy()));
  return builder.CreateIntrinsic(call.getType(), call.getIntrinsicID(), {extended});
}

bool rewrite(llvm::Function& function) {
  return replace_calls(function, {llvm::Intrinsic::fptosi_sat, llvm::Intrinsic::fptoui_sat}, from_float);
}

} // namespace

/// A saturating conversion of a `half` to 64 bits saturates at 32 bits, which is too early for an infinity. This
/// extends the `half` to a `float` first.
oracles::Cure half_to_64_bits() { return before_pass("half-to-64-bits", last_ir_pass, rewrite); }

} // namespace ravel::cures
