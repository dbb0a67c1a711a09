#pragma once

#include "oracles/settings.h"

namespace ravel::llvm_ir {

struct RunLine {
  /// The settings of `llvm-cfg` that run the line's passes.
  ir::Settings settings;
  /// The line's flags that Ravel does not take. They may need more files, or change a module's meaning on purpose.
  std::vector<std::string> left_out;
};

/// The first few `RUN:` lines of `opt` in some LLVM IR that differ in their settings. Passes may be named by flags of
/// their own, as for the old pass manager. A line with a pass beyond `known_passes`, or with none, is passed over, and
/// is an error if no other is left.
Result<std::vector<RunLine>> read_run_lines(std::string_view module, std::span<const std::string> known_passes);

} // namespace ravel::llvm_ir
