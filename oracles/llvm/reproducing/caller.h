#pragma once

#include "oracles/artifact.h"

#include <span>

namespace ravel::llvm_ir {

/// The text of a `@main` that calls one function of a module, and prints its result and the module's integer variables.
/// There is none unless `lli` could run that, and the arguments are all numbers.
std::optional<std::string> printing_caller(const oracles::Artifact& module, const std::string& function,
                                           std::span<const std::string> arguments);

} // namespace ravel::llvm_ir
