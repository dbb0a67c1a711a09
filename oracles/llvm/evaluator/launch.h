#pragma once

#include "oracles/oracle.h"

namespace ravel::llvm_ir {

/// Runs every lane of a module that came from `emit`, in either flavour and after any passes, and compares the
/// traces with the input's reference run. The module must be valid. Where it leaves a choice open, as `freeze` does,
/// several are tried.
oracles::Outcome evaluate_launch(const oracles::Artifact& module, const oracles::Input& input);

} // namespace ravel::llvm_ir
