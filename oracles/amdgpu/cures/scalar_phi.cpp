#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/vgpr.h"

#include <llvm/ADT/SetVector.h>

namespace ravel::cures {
namespace {

/// Gives the same value, after a trip through a VGPR. It takes any type that a phi of Ravel's may have after
/// optimisation.
llvm::Value* through_vgpr(llvm::Value* value, llvm::Instruction* place) {
  llvm::IRBuilder<> builder(place);
  llvm::Type* type = value->getType();
  if (type->isAggregateType()) {
    for (unsigned n = 0; n < (type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements()); ++n)
      value = builder.CreateInsertValue(value, through_vgpr(builder.CreateExtractValue(value, n), place), n);
    return value;
  }
  // If one element of a vector is in a VGPR, the backend puts the whole vector in VGPRs.
  llvm::Value* scalar = type->isVectorTy() ? builder.CreateExtractElement(value, uint64_t{0}) : value;
  llvm::Type* own = scalar->getType();
  if (own->isPointerTy())
    scalar = builder.CreateIntToPtr(in_vgpr(builder.CreatePtrToInt(scalar, builder.getInt64Ty()), place), own);
  else if (own->isFloatingPointTy())
    scalar = builder.CreateBitCast(
        through_vgpr(builder.CreateBitCast(scalar, builder.getIntNTy(own->getScalarSizeInBits())), place), own);
  else if (own->isIntegerTy() && (fits_vgprs(*scalar) || own->getIntegerBitWidth() < 32))
    scalar = builder.CreateZExtOrTrunc(
        in_vgpr(fits_vgprs(*scalar) ? scalar : builder.CreateZExt(scalar, builder.getInt32Ty()), place), own);
  return type->isVectorTy() ? builder.CreateInsertElement(value, scalar, uint64_t{0}) : scalar;
}

bool rewrite(llvm::Function& function) {
  bool changed = false;
  for (llvm::BasicBlock& block : function)
    for (llvm::PHINode& phi : block.phis())
      for (llvm::BasicBlock* from : llvm::SmallSetVector<llvm::BasicBlock*, 4>(phi.block_begin(), phi.block_end()))
        if (llvm::Value* value = phi.getIncomingValueForBlock(from);
            !llvm::isa<llvm::UndefValue>(value) && !llvm::all_of(phi.users(), llvm::IsaPred<llvm::BranchInst>)) {
          phi.setIncomingValueForBlock(from, through_vgpr(value, from->getTerminator()));
          changed = true;
        }
  return changed;
}

} // namespace

/// Up to LLVM 22, GlobalISel keeps a phi in an SGPR if its incoming values are in SGPRs, even after a divergent branch.
/// This gives each phi its values in VGPRs.
oracles::Cure scalar_phi() { return before_pass("scalar-phi", "amdgpu-annotate-uniform", rewrite); }

} // namespace ravel::cures
