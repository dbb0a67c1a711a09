#pragma once

#include "oracles/llvm/toolchain/toolchain.h"
#include "oracles/plan.h"

namespace ravel::llvm_ir {

/// The passes that `-opt-bisect-limit` counts, from lines such as `BISECT: running pass (20) early-cse on main`.
std::vector<std::string> optional_passes(std::string_view log);

/// Names the pass of a pipeline such as `default<O2>` after which the module is first wrong. It has `opt` print the
/// module at `-opt-bisect-limit`, and runs `finish` on that, unless it is empty, to make it fit for `evaluate`.
///
/// Bisection does not count the passes that cannot be skipped, so the fault of such a pass is blamed on the pass before
/// it. For the linked library this runs the `opt` that was installed with it, and names nothing if there is none.
std::optional<oracles::Outcome> narrow_pipeline(const Toolchain& toolchain, const std::string& module,
                                                const Passes& passes, const std::string& finish,
                                                oracles::Outcome failure, const oracles::Judge& evaluate);

} // namespace ravel::llvm_ir
