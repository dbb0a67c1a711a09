#pragma once

#include "oracles/spirv/tools/amber.h"
#include "oracles/vulkan/device/device.h"

namespace ravel::vulkan {

/// A script for Amber, with a command that picks the device's driver. The text is the module's, or empty for its
/// disassembly.
oracles::OrOutcome<oracles::Reproducer> amber_reproducer(const oracles::Artifact& module, std::string text,
                                                         std::span<const spirv::ExpectedRun> runs,
                                                         const DeviceInfo& device, const oracles::Outcome& failure);

} // namespace ravel::vulkan
