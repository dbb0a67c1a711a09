#pragma once

#include "oracles/oracle.h"

namespace ravel::llvm_ir {

/// Runs every lane of a module that came from `emit`, in either flavour and after any passes, and compares the
/// traces with the input's reference run. The module must be valid. Where it leaves a choice open, as `freeze` does,
/// several are tried. Lanes that interact run in step, in two orders, and a failure must show however they meet
/// (`holds.h`).
oracles::Outcome evaluate_launch(const oracles::Artifact& module, const oracles::Input& input);
/// Like the above, for a module that was made in another way, and has its own name for the kernel.
oracles::Outcome evaluate_launch(const oracles::Artifact& module, const oracles::Input& input, std::string_view kernel);

/// Runs every lane of such a module on two buffers, whatever it stores in the second, and returns what the second then
/// holds. It fails if a lane does not finish, or if the result is not defined.
oracles::OrOutcome<std::vector<uint32_t>> run_launch(const oracles::Artifact& module, const ir::Launch& launch,
                                                     std::span<const uint32_t> input, std::span<const uint32_t> output);

} // namespace ravel::llvm_ir
