#pragma once

#include "oracles/settings.h"

namespace ravel::llvm_ir {

/// The settings of `llvm-cfg` that do what the first `RUN:` line of `opt` in some LLVM IR does; none if there is no
/// such line. It is an error if the line has other flags, or passes beyond `known_passes`: those may need more files,
/// or change a module's meaning on purpose.
Result<ir::Settings> run_line_settings(std::string_view module, std::span<const std::string> known_passes);

} // namespace ravel::llvm_ir
