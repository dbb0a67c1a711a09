#pragma once

#include "harness/commands/command.h"
#include "support/files.h"

namespace ravel::harness {

/// Sets the `open` options, which are those that the command line left unset, from a TOML file whose keys are their
/// names without dashes. A key that is among `all_keys` but not open is passed over, so that one file serves every
/// command and the command line wins.
Result<> apply_configuration(const Path& file, std::span<const Option* const> open,
                             const std::vector<std::string>& all_keys);

} // namespace ravel::harness
