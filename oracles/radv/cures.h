#pragma once

// Cures for RADV's own bugs. Each has a file of its own. Most apply only where the machine code shows their bug's
// signs.

#include "oracles/emulator/chip.h"
#include "oracles/oracle.h"

namespace ravel::cures {

oracles::Cure hazard_round_loop();
oracles::Cure hazard_two_back_edges();
oracles::Cure latch_left_out();
oracles::Cure unscheduled_spills();
oracles::Cure wide_increment();

/// What RADV prints for a request. It is empty if RADV does not compile that.
std::string radv_listing(oracles::Oracle& oracle, const oracles::Request& request);

/// Whether the code in a listing has a forwarding hazard, and every path that gives one runs some instruction twice.
bool has_only_hazards_round_loops(std::string_view listing, const amdgpu::Chip& chip);
/// Whether the code has a hazard of an SGPR that a VALU has read, and every path that gives one takes two back edges.
bool has_only_hazards_across_back_edges(std::string_view listing, const amdgpu::Chip& chip);

} // namespace ravel::cures
