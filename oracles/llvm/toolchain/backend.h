#pragma once

#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/unavailable.h"

namespace ravel::llvm_ir {

/// Opens a build of LLVM for an oracle that needs one of its backends, such as `AMDGPU`. A build with no `llc`, or one
/// without that target, merely lacks it. An `llc` that refuses the trial for any other reason is broken.
oracles::OrUnavailable<Toolchain> open_with_backend(const std::string& folder, std::string_view backend,
                                                    const Codegen& trial);

} // namespace ravel::llvm_ir
