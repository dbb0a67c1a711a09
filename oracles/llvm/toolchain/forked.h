#pragma once

#include <functional>
#include <string>
#include <vector>

namespace ravel::llvm_ir {

/// Does some work in a copy of this process, so that it leaves no state behind, and returns what it returns. If the
/// copy dies, or uses up this process's profiling timer, this process ends in the same way.
std::vector<std::string> run_forked(const std::function<std::vector<std::string>()>& work);

} // namespace ravel::llvm_ir
