#pragma once

#include "oracles/amdgpu/options.h"
#include "oracles/amdgpu/reference.h"

namespace ravel::amdgpu {

/// The plan that leads from the input to the emulator. The toolchain and the request must outlive the plan.
oracles::Plan make_plan(const llvm_ir::Toolchain& toolchain, const oracles::Request& request, const Options& options,
                        const Reference& reference, Machine& machine);

} // namespace ravel::amdgpu
