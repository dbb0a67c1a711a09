#include "oracles/llvm/evaluator/aliasing.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/TargetParser/Triple.h>

namespace ravel::llvm_ir {

/// The two analyses that read only an access's tags, and never its address.
struct Aliasing::Analyses {
  explicit Analyses(llvm::LLVMContext& context)
      : anywhere(llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(context))) {
    results.addAAResult(types);
    results.addAAResult(scopes);
  }

  llvm::MemoryLocation location(const Claim& claim) const {
    return llvm::MemoryLocation::getBeforeOrAfter(anywhere, claim.tags);
  }

  const llvm::Value* anywhere;
  llvm::TargetLibraryInfoImpl functions{llvm::Triple()};
  llvm::TargetLibraryInfo library{functions};
#if LLVM_VERSION_MAJOR >= 20
  llvm::TypeBasedAAResult types{/*UsingTypeSanitizer=*/false};
#else
  llvm::TypeBasedAAResult types;
#endif
  llvm::ScopedNoAliasAAResult scopes;
  llvm::AAResults results{library};
};

Claim claim_of(const llvm::Instruction& instruction, bool writes) {
  Claim claim{instruction.getAAMetadata(), writes};
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    claim.invariant = load->hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
                      load->getPointerAddressSpace() == llvm::AMDGPUAS::CONSTANT_ADDRESS ||
                      load->getPointerAddressSpace() == llvm::AMDGPUAS::CONSTANT_ADDRESS_32BIT;
    claim.unwritten = load->hasMetadata("amdgpu.noclobber");
  }
  // LLVM takes such a load to read no memory that can change.
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    claim.invariant = call->getIntrinsicID() == llvm::Intrinsic::amdgcn_s_buffer_load;
  return claim;
}

Aliasing::Aliasing(const llvm::Module& module, const Memory& memory) : memory_(memory) {
  for (const llvm::Function& function : module)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      if (claim_of(instruction, false) != Claim{}) {
        analyses_ = std::make_unique<Analyses>(module.getContext());
        return;
      }
}

Aliasing::~Aliasing() = default;

Breach Aliasing::access(ObjectId object, uint64_t offset, uint64_t size, Claim claim) {
  if (!analyses_)
    return std::nullopt;
  claim.invariant |= claim.tags.TBAA && analyses_->results.pointsToConstantMemory(analyses_->location(claim));
  auto& bytes = claims_[key(object)];
  for (uint64_t byte = offset; byte < offset + size; ++byte) {
    auto& claims = bytes[byte];
    if (claim.unwritten && std::ranges::any_of(claims, &Claim::writes))
      return "`!amdgpu.noclobber`";
    if (llvm::is_contained(claims, claim))
      continue;
    claims.push_back(claim);
    for (const Claim& other : claims) {
      if (!claim.writes && !other.writes)
        continue;
      if (claim.invariant || other.invariant)
        return "constant memory";
      if (analyses_->results.isNoAlias(analyses_->location(claim), analyses_->location(other)))
        return "`!tbaa` or `!noalias`";
    }
  }
  return std::nullopt;
}

} // namespace ravel::llvm_ir
