#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ravel::llvm_ir {

/// What follows each `RUN:` in a test for lit, with its continuations. Lines that are too long to be commands are left
/// out.
std::vector<std::string> run_lines(std::string_view module);

} // namespace ravel::llvm_ir
