#pragma once

#include <string_view>

namespace ravel::llvm_ir {

/// Whether every pass of a pipeline is known to do nothing but change or check the module. Others write files, as
/// `dot-cfg` and `insert-gcov-profiling` do, or start programs, as `view-cfg` does.
bool is_safe_pipeline(std::string_view pipeline);

} // namespace ravel::llvm_ir
