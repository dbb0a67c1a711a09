#pragma once

#include "oracles/oracle.h"

namespace ravel::cures {

/// ACO's scheduler moves a spill to LDS above a reload from the same slot. Where the code has such spills, this turns
/// the scheduler off.
oracles::Cure unscheduled_spills();

} // namespace ravel::cures
