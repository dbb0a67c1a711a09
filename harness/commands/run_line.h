#pragma once

#include "harness/commands/loaded.h"

namespace ravel::harness {

/// The settings of `llvm-cfg` that do what the first `RUN:` line of `opt` in some LLVM IR does; none if there is no
/// such line. It is an error if the line has other flags, or passes beyond `known_passes`: those may need more files,
/// or change a module's meaning on purpose.
Result<ir::Settings> run_line_settings(std::string_view module, std::span<const std::string> known_passes);

/// Puts a check of a bug report's own passes before the usual one of `llvm-cfg`, unless the user has chosen passes.
/// It says so on standard error, or why not.
std::vector<Selection> with_run_line(std::vector<Selection> selections, const Loaded& loaded, Registry registry);

} // namespace ravel::harness
