#pragma once

#include "oracles/llvm/spirv/reference.h"
#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/spirv/tools/toolchain.h"

namespace ravel::llvm_spirv {

/// The Vulkan version of `llvm_ir::shader_triple`.
constexpr std::string_view vulkan_version = "1.2";

/// Runs both validators on the backend's output. A failure's `facts.rule` tells `narrow` whether control flow is at
/// fault.
oracles::Outcome validate(const oracles::Artifact& output, const spirv::Toolchain& tools);

/// The backend's pass to blame for a failure, given the IR that the backend got.
std::optional<oracles::Outcome> narrow(const llvm_ir::Toolchain& llvm, const spirv::Toolchain& tools,
                                       const llvm_ir::Codegen& codegen, const oracles::Artifact& module,
                                       const Reference& reference, const oracles::Outcome& failure);

} // namespace ravel::llvm_spirv
