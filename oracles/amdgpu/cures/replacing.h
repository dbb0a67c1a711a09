#pragma once

#include "oracles/llvm/cures/editing.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ravel::cures {

/// No pass after this one simplifies the IR, so an edit before it reaches instruction selection as it is.
constexpr const char* last_ir_pass = "amdgpu-annotate-uniform";

/// Replaces calls of some intrinsics with what `replacement` builds in their place, and says whether there were any.
/// A call for which it gives null stays.
inline bool replace_calls(llvm::Function& function, std::initializer_list<llvm::Intrinsic::ID> intrinsics,
                          llvm::Value* (*replacement)(llvm::IRBuilder<>&, llvm::IntrinsicInst&)) {
  bool changed = false;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || !llvm::is_contained(intrinsics, call->getIntrinsicID()))
      continue;
    llvm::IRBuilder<> builder(call);
    if (llvm::Value* value = replacement(builder, *call)) {
      call->replaceAllUsesWith(value);
      call->eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

} // namespace ravel::cures
