#pragma once

#include "oracles/llvm/cures/editing.h"

#include <llvm/IR/InlineAsm.h>

namespace ravel::cures {

/// The last pass before which a value may still be made divergent.
constexpr const char* first_pass_on_divergence = "amdgpu-unify-divergent-exit-nodes";

inline bool fits_vgprs(const llvm::Value& value) {
  return value.getType()->isIntegerTy(16) || value.getType()->isIntegerTy(32) || value.getType()->isIntegerTy(64);
}

/// The same value, which the backend must take for divergent and keep in a VGPR from `place` on.
inline llvm::Instruction* in_vgpr(llvm::Value* value, llvm::Instruction* place) {
  auto* type = llvm::FunctionType::get(value->getType(), {value->getType()}, false);
  return llvm::IRBuilder<>(place).CreateCall(llvm::InlineAsm::get(type, "", "=v,0", /*hasSideEffects=*/true), {value});
}

} // namespace ravel::cures
