#pragma once

#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/toolchain.h"

/// The toolchain's work, as the linked library does it.
namespace ravel::llvm_ir::in_process {

Result<> admit(const Passes& passes);
/// Runs the passes, and gives the verdict `pass` or the first failure. It does not verify the final module.
oracles::Outcome run(Parsed& parsed, const Passes& passes);
oracles::Outcome link(Parsed& destination, std::string_view source);
/// What a pipeline calls the pass of this class, as `early-cse` for `EarlyCSEPass`. Any other text comes back as it is.
std::string name_of_class(std::string_view name);
/// Whether the passes so far have kept a `LoopInfo` that differs from one made afresh.
bool has_stale_loops(const Parsed& parsed);

} // namespace ravel::llvm_ir::in_process
