#pragma once

#include "oracles/oracle.h"

namespace ravel::llvm_ir {

/// A `@main` for a case's generic module. It runs every lane, and returns 1 after printing the first word of a trace
/// that is not as expected.
std::string main_function(const oracles::Input& input);

/// Comments that give a case's launch, its input buffer and what the trace buffer must hold.
std::string launch_comments(const oracles::Input& input);

} // namespace ravel::llvm_ir
