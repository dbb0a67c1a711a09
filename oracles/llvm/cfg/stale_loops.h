#pragma once

#include "oracles/plan.h"

#include <span>

namespace ravel::llvm_ir {

/// Makes the failure of a pass that was handed a wrong `LoopInfo` count against the pass that first left it so.
/// Each stage must have its `evaluate`.
void blame_stale_loops(std::span<oracles::Stage> passes);

} // namespace ravel::llvm_ir
