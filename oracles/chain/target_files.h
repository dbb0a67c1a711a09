#pragma once

#include "oracles/oracle.h"

namespace ravel::chain {

/// The registry with the oracles and plugins that a user's files describe. Such a file can run any program, so its name
/// must come from the user, and never from a case or a finding.
Result<std::vector<oracles::OracleInfo>> with_target_files(oracles::Registry registry,
                                                           std::span<const std::string> files);

} // namespace ravel::chain
