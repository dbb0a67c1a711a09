#pragma once

#include "harness/commands/command.h"

namespace ravel::harness {

/// Runs the whole `ravel` program. The first word is the program's name.
Exit run_command_line(const std::vector<std::string>& words, Registry registry);

} // namespace ravel::harness
