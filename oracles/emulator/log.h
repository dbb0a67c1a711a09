#pragma once

#include "oracles/emulator/wave.h"

namespace ravel::amdgpu {

/// Runs the wave's current instruction, and returns a line with its place, EXEC before it, and what it changed. `?`
/// marks a value with undefined bits.
std::string execute_logged(Wave& wave);

} // namespace ravel::amdgpu
