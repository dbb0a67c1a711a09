#pragma once

// With RAVEL_LLVM_SOURCE, the program has its own copies of the control-flow passes. LLVM's shared library binds its
// calls to its own copies, so these functions put the program's in their place. In any other build they do nothing.

#include <string>

namespace llvm {
class Pass;
class PassBuilder;
} // namespace llvm

namespace ravel::llvm_ir {

/// For a pipeline that is one rebuilt pass, the name that `register_rebuilt_passes` gives it. Any other pipeline stays
/// as it is.
std::string with_rebuilt_passes(std::string pipeline);
void register_rebuilt_passes(llvm::PassBuilder& builder);

/// For a backend's pipeline: a new rebuilt pass of that name, or null if there is none.
llvm::Pass* rebuilt_legacy_pass(std::string_view name);

} // namespace ravel::llvm_ir
