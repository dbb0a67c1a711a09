#pragma once

#include "oracles/plan.h"

#include <span>

namespace ravel::llvm_ir {

/// This is for the stages that compile a user's file. Where LLVM ends with an ordinary `error:`, the file is bad input,
/// and LLVM has not crashed. Ravel's own cases give LLVM no reason for one, so their stages are left as they are.
void take_diagnostics_for_bad_input(std::span<oracles::Stage> stages);

} // namespace ravel::llvm_ir
