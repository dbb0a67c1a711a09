#include "oracles/amdgpu/refining.h"

#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>

namespace ravel::amdgpu {
namespace {

bool pad_with_zeros(llvm::Instruction& instruction) {
  auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction);
  if (shuffle == nullptr || !shuffle->increasesLength() || !llvm::isa<llvm::PoisonValue>(shuffle->getOperand(1)) ||
      !shuffle->hasOneUser() || !llvm::isa<llvm::BitCastInst>(shuffle->user_back()))
    return false;
  shuffle->setOperand(1, llvm::Constant::getNullValue(shuffle->getOperand(1)->getType()));
  return true;
}

/// Clears a fast-math instruction's flags. An approximate reciprocal is erased, and a division takes its place.
bool make_exact(llvm::Instruction& instruction) {
  if (!llvm::isa<llvm::FPMathOperator>(instruction) || !instruction.isFast())
    return false;
  instruction.setFast(false);
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::amdgcn_rcp) {
    llvm::Value* one = llvm::ConstantFP::get(call->getType(), 1);
    instruction.replaceAllUsesWith(llvm::IRBuilder<>(&instruction).CreateFDiv(one, call->getArgOperand(0)));
    instruction.eraseFromParent();
  }
  return true;
}

/// Null if the module has nothing to refine.
oracles::ArtifactPtr refined(const oracles::Artifact& module) {
  const auto copy = llvm_ir::parse(*llvm_ir::module_artifact(module.bytes()));
  if (!copy)
    return nullptr;
  bool changed = false;
  for (llvm::Function& function : (*copy)->module())
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      changed |= pad_with_zeros(instruction) || make_exact(instruction);
  return changed ? llvm_ir::module_artifact(*copy) : nullptr;
}

} // namespace

oracles::Judge with_refinements(oracles::Judge evaluate) {
  return [evaluate = std::move(evaluate)](const oracles::Artifact& module) {
    const oracles::Outcome outcome = evaluate(module);
    const oracles::ArtifactPtr other = outcome.passed() ? nullptr : refined(module);
    return other ? evaluate(*other) : outcome;
  };
}

} // namespace ravel::amdgpu
