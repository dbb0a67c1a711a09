#pragma once

#include "oracles/llvm/toolchain/module.h"

#include <fmt/core.h>

namespace ravel::llvm_ir::testing {

constexpr std::string_view barrier = R"(
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
)";

/// A kernel whose code starts in `%entry` and computes `%r` from `%me`, the lane's place in its group. It leaves that
/// in `%trace` as a case's result. `@tile` is LDS, in which `%mine` is the lane's word.
inline oracles::ArtifactPtr kernel_module(std::string_view code, std::string_view more, uint32_t slice_words) {
  return module_artifact(fmt::format(R"(target triple = "amdgcn-amd-amdhsa"
@tile = internal addrspace(3) global [128 x i32] poison
{1}
define amdgpu_kernel void @kernel(ptr addrspace(1) %input, ptr addrspace(1) %trace) {{
entry:
  %me = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %me to i1
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %me
  {0}
  %slice = getelementptr [{2} x i32], ptr addrspace(1) %trace, i32 %me
  %entry_words = insertelement <3 x i32> <i32 1, i32 3, i32 0>, i32 %r, i32 2
  store <3 x i32> %entry_words, ptr addrspace(1) %slice, align 4
  ret void
}})",
                                     code, more, slice_words));
}

} // namespace ravel::llvm_ir::testing
