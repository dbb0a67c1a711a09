#pragma once

#include "oracles/chain/steps.h"

namespace ravel::chain {

/// A route's steps as lines of a reproducer. They name no path of this machine.
oracles::ToolScript script_of(const RouteRun& run, const oracles::Outcome& failure);

} // namespace ravel::chain
