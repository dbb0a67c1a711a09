#pragma once

#include "oracles/emulator/wave.h"

namespace ravel::amdgpu {

/// Runs `Instruction::access`, for the whole wave or for each active lane.
void execute_scalar_load(Wave& wave, const Instruction& instruction);
void execute_vector_access(Wave& wave, const Instruction& instruction);

// The steps of a vector access, which atomics share.

/// Moves the data of some active lanes. Returns whether any of them reached LDS.
bool access_lanes(Wave& wave, const Access& access, LaneMask lanes);
/// Gives the instruction its places in the queues.
void count_access(Wave& wave, const Instruction& instruction, bool reached_local);

// The steps of decoding a vector access, which atomics also share.

void take_cache_modifiers(Statement& statement);
/// Assigns the operands that remain once the data is taken to the parts of the access's address.
bool take_addresses(Statement& statement, std::span<const Operand> operands, Access& access);
/// Records in the instruction through which queue its access returns data.
void expect_load(Target target, Instruction& instruction);

} // namespace ravel::amdgpu
