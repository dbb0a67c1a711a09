#pragma once

#include "oracles/emulator/wave.h"

namespace ravel::amdgpu {

/// Runs the one or two parts of a vector ALU instruction.
void execute_vector(Wave& wave, const Instruction& instruction);
/// Runs a vector ALU instruction with DPP, by which each lane reads one source from another lane.
void execute_dpp(Wave& wave, const Instruction& instruction);
/// `v_movrels` and `v_movreld`: a move with M0 added to the number of its source or of its destination.
void execute_relative_source(Wave& wave, const Instruction& instruction);
void execute_relative_result(Wave& wave, const Instruction& instruction);

/// `Wave::indexed_operands` has a bit for each of three sources, and then one for the result.
constexpr uint32_t indexable_sources = 3;
constexpr uint32_t indexed_result = 1U << indexable_sources;

} // namespace ravel::amdgpu
