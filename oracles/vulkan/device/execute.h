#pragma once

#include "oracles/spirv/samples/samples.h"
#include "oracles/vulkan/device/device.h"

namespace ravel::vulkan {

/// Runs a valid module with one pipeline, once for each of the inputs, which share its program and launch, and compares
/// the traces. What is beyond the device's features or limits, silent ones included, is a skip.
///
/// It does not ask whether the module is right: evaluate it first, since a wrong one may hang the driver.
oracles::Outcome execute(Device& device, const oracles::Artifact& artifact, std::span<const oracles::Input> inputs);

/// Runs a user's module on its samples. If there are none, the module is still compiled.
oracles::Outcome execute(Device& device, const oracles::Artifact& artifact, const spirv::Samples& samples);

} // namespace ravel::vulkan
