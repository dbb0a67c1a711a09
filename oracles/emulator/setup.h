#pragma once

// What happens before a kernel's first instruction. Whatever its launcher does not set is left as junk.

#include "oracles/emulator/wave.h"

namespace ravel::amdgpu {

/// One runtime's way to hand a dispatch to a kernel.
class Launcher {
public:
  virtual ~Launcher() = default;
  /// Adds the memory that the runtime provides, after the dispatch's buffers and the image.
  virtual void prepare(Device& device) const = 0;
  /// Sets the initial registers of a wave in which `count` lanes exist.
  virtual void start(Wave& wave, uint32_t count) const = 0;
};

Device make_device(const Kernel& kernel, const Dispatch& dispatch, Junk junk);
uint32_t waves_per_group(const Device& device);
void start_group(Device& device);
/// Resets the wave to run the lanes from `first_lane` on, of which `count` exist.
void start_wave(Wave& wave, uint32_t first_lane, uint32_t count);

// The functions below are what the hardware does for every launcher.

/// Puts the first `dimensions` of each lane's ids into the first VGPRs.
void set_lane_ids(Wave& wave, uint32_t count, uint32_t dimensions);
/// From gfx12 on, the group's ids and the wave's number are in trap registers. `wanted` says which of the group's ids
/// the kernel asks for.
void set_group_ids_in_trap_registers(Wave& wave, const std::array<bool, 3>& wanted);

} // namespace ravel::amdgpu
