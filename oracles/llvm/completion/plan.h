#pragma once

// Adds the check of a user's completed module (`complete.h`) to an oracle that takes LLVM IR.

#include "oracles/llvm/completion/complete.h"
#include "oracles/oracle.h"

namespace ravel::llvm_ir {

/// The setting `completed`.
oracles::SettingSpec completed_setting();
/// The start of the settings that repeat a failure, which says whether the module was completed.
std::string completion_prefix(const oracles::Settings& settings);

using Admitter = std::function<Result<>(const oracles::Request&)>;
/// Calls `as_written` to admit the module that the settings choose.
Result<> admit_with_completion(const oracles::Request& request, Use use, const Admitter& as_written);

using Planner = std::function<oracles::OrOutcome<oracles::Plan>(const oracles::Request&)>;
/// `as_written` plans a check of whatever module it is given. Unless that check fails, the oracle then checks the
/// completed module, and the verdict is the more informative of the two. The second check is also left out if the first
/// ran all of the code, unless completing makes a function report the blocks that it enters.
oracles::OrOutcome<oracles::Plan> plan_with_completion(oracles::Oracle& oracle, const oracles::Request& request,
                                                       Use use, const Planner& as_written);

} // namespace ravel::llvm_ir
