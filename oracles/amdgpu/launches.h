#pragma once

#include "oracles/llvm/evaluator/launch_demands.h"
#include "oracles/llvm/evaluator/outline.h"

namespace ravel::amdgpu {

/// The launches worth trying for a kernel, all of which it allows: the likeliest to suit it comes first, and the one
/// with the fewest lanes last. There is at least one, unless its demands contradict each other.
std::vector<ir::Launch> suitable_launches(const llvm_ir::Outline& outline, const llvm_ir::LaunchDemands& demands);

} // namespace ravel::amdgpu
