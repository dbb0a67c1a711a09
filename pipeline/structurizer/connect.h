#pragma once

#include "pipeline/structurizer/layout.h"

namespace ravel::structurizer {

/// Makes a function that has been laid out run as it did when its graph was `flow`. An edge that has moved passes its
/// destination's number, the route, which the tests read, and its arguments travel with it.
void connect(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles, std::span<const RouteTest> tests);

/// Restores SSA form, which the paths through tests may have broken, and renumbers the values.
void repair_values(ir::Function& function);

} // namespace ravel::structurizer
