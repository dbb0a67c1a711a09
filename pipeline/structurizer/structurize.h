#pragma once

#include "ir/program.h"
#include "support/result.h"

namespace ravel::structurizer {

/// Gives any graph SPIR-V's structure. Traces stay the same. The output:
///
/// - has `merge` and `continue` declarations that pass `spirv::validate`, under maximal reconvergence too, in place of
///   any that the input had, and its blocks stand in an order that SPIR-V allows;
/// - holds each reachable block's instructions once, and at most 4 × edges + 4 blocks;
/// - passes `poison` on paths that never use a value;
/// - has no terminator with two edges to one block, so block arguments map straight to phis;
/// - keeps each yield, as a terminator with one edge;
/// - may have blocks that only a declaration leads to. They end in `unreachable`.
///
/// It is an error if the output would nest deeper than SPIR-V allows. The error holds no figure from the program.
Result<ir::Function> structurize(ir::Function function);
Result<ir::Program> structurize(ir::Program program);

} // namespace ravel::structurizer
