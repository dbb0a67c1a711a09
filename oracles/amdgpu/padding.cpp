#include "oracles/amdgpu/padding.h"

#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace ravel::amdgpu {
namespace {

bool pads_for_cast(const llvm::Instruction& instruction) {
  const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction);
  return shuffle != nullptr && shuffle->increasesLength() && llvm::isa<llvm::PoisonValue>(shuffle->getOperand(1)) &&
         shuffle->hasOneUser() && llvm::isa<llvm::BitCastInst>(shuffle->user_back());
}

/// Null if the module has no such padding.
oracles::ArtifactPtr padded_with_zeros(const oracles::Artifact& module) {
  const auto copy = llvm_ir::parse(*llvm_ir::module_artifact(module.bytes()));
  if (!copy)
    return nullptr;
  bool changed = false;
  for (llvm::Function& function : (*copy)->module())
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (pads_for_cast(instruction)) {
        instruction.setOperand(1, llvm::Constant::getNullValue(instruction.getOperand(1)->getType()));
        changed = true;
      }
  return changed ? llvm_ir::module_artifact(*copy) : nullptr;
}

} // namespace

oracles::Judge with_zero_padding(oracles::Judge evaluate) {
  return [evaluate = std::move(evaluate)](const oracles::Artifact& module) {
    const oracles::Outcome outcome = evaluate(module);
    const oracles::ArtifactPtr padded = outcome.failed() ? padded_with_zeros(module) : nullptr;
    return padded ? evaluate(*padded) : outcome;
  };
}

} // namespace ravel::amdgpu
