#pragma once

#include "oracles/emulator/wave.h"

namespace ravel::amdgpu {

/// Runs `Instruction::access`, for the whole wave or for each active lane.
void execute_scalar_load(Wave& wave, const Instruction& instruction);
void execute_vector_access(Wave& wave, const Instruction& instruction);

} // namespace ravel::amdgpu
