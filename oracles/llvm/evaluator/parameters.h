// How an AMDGPU kernel's arguments lie in its argument block, and how the evaluator passes them.
#pragma once

#include "oracles/llvm/evaluator/kernel.h"
#include "oracles/llvm/evaluator/machine.h"

namespace llvm {
class Argument;
class Type;
} // namespace llvm

namespace ravel::llvm_ir {

struct ArgumentBlock {
  /// Where each of the function's arguments starts.
  std::vector<uint64_t> offsets;
  uint64_t bytes = 0;
};

/// The type that the block holds for an argument: its own, or for `byref` what it points to.
llvm::Type* stored_type(const llvm::Argument& argument);
ArgumentBlock lay_out_arguments(const llvm::Function& function);
Signature signature_of(const llvm::Function& function);

/// Whether a value is a `<4 x i32>` that an intrinsic takes for a buffer's descriptor, here or in a callee.
bool is_used_as_descriptor(const llvm::Argument& argument);

struct PassedArguments {
  std::vector<Cell> cells;
  /// For each parameter of the signature, its buffer if it has one.
  std::vector<ObjectId> buffers;
};

/// `values` has one entry for each parameter of the kernel's signature.
oracles::OrOutcome<PassedArguments> pass_arguments(Machine& machine, const llvm::Function& kernel,
                                                   std::span<const Bytes> values);

/// Gives the buffers in LDS what they hold when a group starts.
void refill_local_buffers(Machine& machine, std::span<const ObjectId> buffers, std::span<const Bytes> values);

} // namespace ravel::llvm_ir
