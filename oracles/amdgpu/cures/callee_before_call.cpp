#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/replacing.h"
#include "oracles/amdgpu/cures/vgpr.h"

namespace ravel::cures {
namespace {

bool rewrite(llvm::Function& function) {
  bool changed = false;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    auto* callee = call == nullptr ? nullptr : llvm::dyn_cast<llvm::Instruction>(call->getCalledOperand());
    if (callee != nullptr && callee->getParent() == call->getParent()) {
      call->setCalledOperand(in_vgpr(callee, call));
      changed = true;
    }
  }
  return changed;
}

} // namespace

/// A call of a divergent pointer is put in a loop over the callees, together with the code that passes its arguments.
/// If the scheduler has put the computing of the pointer among that code, the loop reads the pointer too early. This
/// finishes each pointer that is computed in its call's block before the call begins.
oracles::Cure callee_before_call() { return before_pass("callee-before-call", last_ir_pass, rewrite); }

} // namespace ravel::cures
