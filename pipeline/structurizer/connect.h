#pragma once

#include "pipeline/structurizer/layout.h"

namespace ravel::structurizer {

/// Restores the behaviour of a function that `lay_out` has changed. `flow` is its graph from before. An edge that has
/// moved passes its destination's number, the route, which the tests read, and its arguments travel with it.
void connect(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles, std::span<const RouteTest> tests);

/// Restores SSA form, which the paths through tests may have broken, and renumbers the values.
void repair_values(ir::Function& function);

} // namespace ravel::structurizer
