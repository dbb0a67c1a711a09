#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ravel::llvm_ir {

/// Does some work in a copy of this process, so that it leaves no state behind, and returns what it returns. If the
/// copy dies, or uses up this process's profiling timer, this process ends in the same way.
std::vector<std::string> run_forked(const std::function<std::vector<std::string>()>& work);

/// Like `run_forked`, but gives nothing if the copy dies or takes more CPU time than `seconds`.
std::optional<std::vector<std::string>> try_forked(const std::function<std::vector<std::string>()>& work,
                                                   uint32_t seconds);

} // namespace ravel::llvm_ir
