#pragma once

#include "oracles/llvm/toolchain/toolchain.h"

#include <string>

namespace ravel::amdgpu {

/// The triple under which a user's module is compiled: its own, as this build spells it. A module that names none is
/// for HSA, unless it holds a graphics shader, which HSA refuses. The error is for another target's module.
Result<std::string> triple_for(const llvm_ir::Toolchain& toolchain, const oracles::Artifact& module);

/// Whether a triple's code objects are of the kind that Ravel can launch.
bool is_for_hsa(const std::string& triple);

} // namespace ravel::amdgpu
