#pragma once

#include "oracles/llvm/cfg/passes.h"
#include "oracles/plan.h"

namespace ravel::llvm_ir {

/// A stage for each pass, which checks the pass's preconditions and promises. Analyses are kept from one pass to the
/// next, as in the reproducer's one command, so a failure may be the fault of an earlier pass that left a wrong
/// `LoopInfo`. That pass then takes the blame. The toolchain must outlive the stages.
std::vector<oracles::Stage> pass_stages(const Toolchain& toolchain, std::vector<Pass> passes,
                                        const std::optional<Target>& target);

} // namespace ravel::llvm_ir
