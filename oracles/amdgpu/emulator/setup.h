#pragma once

#include "oracles/amdgpu/emulator/wave.h"

namespace ravel::amdgpu {

// What the runtime and the hardware do before a kernel's first instruction, as LLVM's AMDGPUUsage describes it for the
// amdhsa triple. Whatever the descriptor does not ask for is left as junk.

Device make_device(const Kernel& kernel, const Dispatch& dispatch, Junk junk);
void start_group(Device& device);
/// Resets the wave to run the lanes from `first_lane` on, of which `count` exist.
void start_wave(Wave& wave, uint32_t first_lane, uint32_t count);

} // namespace ravel::amdgpu
