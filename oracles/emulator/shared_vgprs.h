#pragma once

// gfx10 can give a wave of 64 some registers of 32 lanes, which both of its halves reach. ACO shuffles through them.
// The emulator keeps each as an ordinary register whose halves are equal.

#include "oracles/emulator/wave.h"

namespace ravel::amdgpu {

/// Runs the wave's current instruction with `execute`, and copies what one half has written to the other.
void execute_with_shared_vgprs(Wave& wave, const std::function<void(Wave&)>& execute);

} // namespace ravel::amdgpu
