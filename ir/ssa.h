#pragma once

#include "ir/program.h"

namespace ravel::ir {

/// What a variable holds on a path that never assigned it.
enum class Unassigned : uint8_t { Zero, Poison };

/// Restores SSA form. Each `ValueId` is read as a variable, which any number of parameters and instructions may
/// assign, anywhere. A block gets a new parameter where different assignments of a live variable meet, and existing
/// parameters stay. So a transformation may rewire edges freely, and call this once at its end.
///
/// Values are renumbered; blocks are not. A function already in SSA form keeps its instructions and parameters.
void rebuild_ssa(Function& function, Unassigned unassigned);

} // namespace ravel::ir
