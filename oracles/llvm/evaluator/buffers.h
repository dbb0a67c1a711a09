// AMDGPU's buffer resources and fat pointers, for buffers with no stride and no swizzle.
//
// The first cell of either is a plain pointer, and the second holds the buffer's base and its size in bytes. Those are
// not the bits that the hardware has, so whatever would read the bits cannot be run.
#pragma once

#include "oracles/llvm/evaluator/machine.h"

namespace llvm {
class CallInst;
class Type;
} // namespace llvm

namespace ravel::llvm_ir {

/// Whether it is `ptr addrspace(8)` or `ptr addrspace(7)`, or a vector of those, under AMDGPU's data layout.
bool is_resource_type(const llvm::Type* type, const llvm::DataLayout& layout);

/// The position of the descriptor among the arguments of a buffer intrinsic that the evaluator can run.
std::optional<unsigned> descriptor_operand(const llvm::CallInst& call);

/// Stores a resource for the whole of a buffer. `as_words` gives the form in which a `<4 x i32>` holds it.
void store_resource(Object& into, size_t offset, Cell buffer, uint64_t bytes, bool as_words);

} // namespace ravel::llvm_ir
