// Small questions about LLVM's types and functions that LLVM's own interface does not answer in one call.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Function.h>

namespace ravel::llvm_ir {

inline bool is_amdgpu_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
}

/// Whether the type is a pointer, or has one among its members at any depth.
inline bool holds_pointers(llvm::Type* type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), holds_pointers);
}

/// The number of members of a structure, an array or a vector.
inline uint64_t member_count(const llvm::Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

} // namespace ravel::llvm_ir
