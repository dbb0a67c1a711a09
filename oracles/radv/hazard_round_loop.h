#pragma once

#include "oracles/emulator/chip.h"
#include "oracles/oracle.h"

namespace ravel::cures {

/// Whether the code in RADV's listing has a forwarding hazard, and every path that gives one runs some instruction
/// twice.
bool has_only_hazards_round_loops(std::string_view listing, const amdgpu::Chip& chip);

/// To find a forwarding hazard, ACO searches back from the reader, and passes each loop's header only once. So it
/// misses a hazard that spans a whole round of a loop. This forces all waits, if the code has such a hazard and no
/// other.
oracles::Cure hazard_round_loop();

} // namespace ravel::cures
