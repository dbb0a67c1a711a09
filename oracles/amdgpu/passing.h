// How a user's kernel is handed its arguments on the emulator.
#pragma once

#include "oracles/emulator/dispatch.h"
#include "oracles/llvm/evaluator/kernel.h"

namespace ravel::amdgpu {

/// The byte that pads a buffer up to its alignment, since a load may be widened that far.
constexpr char buffer_padding = '\xa5';

/// Fills in the argument block and the buffers. Buffer n belongs to parameter n, and is empty unless that is a pointer.
void pass_arguments(Dispatch& dispatch, const llvm_ir::Signature& signature, std::span<const llvm_ir::Bytes> values);

} // namespace ravel::amdgpu
