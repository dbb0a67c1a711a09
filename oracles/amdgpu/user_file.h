#pragma once

#include "oracles/amdgpu/options.h"
#include "oracles/amdgpu/reference.h"

namespace ravel::amdgpu {

/// A reference for code that Ravel does not run. Only a crash or a verifier can fail such a check.
Reference without_running(const oracles::Input& input, const oracles::Outcome& compiled);
/// The verdict on code that compiles and should have been run, but was not.
oracles::Outcome not_run(const std::string& reason);

/// Refuses the setting `flags` unless the build knows each of its options.
Result<> admit_flags(const llvm_ir::Toolchain& toolchain, const Options& options, const oracles::Settings& settings);

/// Refuses a user's module that the build cannot read, or settings that do not fit it.
Result<> admit_file(const llvm_ir::Toolchain& toolchain, const oracles::Request& request);
/// All three arguments must outlive the plan.
oracles::OrOutcome<oracles::Plan> plan_file(const llvm_ir::Toolchain& toolchain, Machine& machine,
                                            const oracles::Request& request);

} // namespace ravel::amdgpu
