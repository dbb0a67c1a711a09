#pragma once

#include "pipeline/buffers.h"
#include "pipeline/llvm/function_writer.h"

namespace ravel::llvm_ir {

constexpr std::string_view shader_triple = "spirv1.5-unknown-vulkan1.2-compute";

/// A case as the Vulkan compute shader `main`, in the form that Clang gives LLVM's SPIR-V backend for HLSL. The
/// buffers of pipeline/buffers.h are bindings 0 and 1 of set 0. Each function and loop has a convergence token, and
/// each call carries that of its innermost loop. A function with several results leaves them in private variables.
///
/// The case must be verified and reducible, with no `yield`, recursion or indirect call. Given `plain`, it has
/// plain stores in the place of the trace.
std::string emit_shader(const ir::Case& subject, Values values, pipeline::PlainOutput* plain = nullptr);

/// Turns a module from `emit_shader` into one with plain IR standing in for the target's intrinsics and with the
/// generic flavour's `@kernel`, so that it can be evaluated. The functions of the case keep their code.
std::string shader_as_kernel(std::string_view shader, const ir::Launch& launch);

} // namespace ravel::llvm_ir
