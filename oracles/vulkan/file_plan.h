#pragma once

// The check of a shader that comes from no case: an AmberScript, or a module.

#include "oracles/oracle.h"
#include "oracles/spirv/tools/toolchain.h"
#include "oracles/vulkan/device/device.h"

namespace ravel::vulkan {

Result<> admit_file(const oracles::Request& request, const spirv::Toolchain& toolchain);
/// A shader that is not defined for its buffers is only compiled, and is undecided unless that fails.
oracles::OrOutcome<oracles::Plan> file_plan(const oracles::Request& request, const spirv::Toolchain& toolchain,
                                            Device& device);

} // namespace ravel::vulkan
