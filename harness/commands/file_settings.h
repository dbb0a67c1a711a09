#pragma once

#include "harness/commands/loaded.h"

namespace ravel::harness {

/// Where a user's file asks for an oracle's settings, as a bug report's `RUN:` line does, puts a check with those
/// before the usual one. It says on standard error that it has done so, or why it has not.
std::vector<Selection> with_file_settings(const std::vector<Selection>& selections, const Loaded& loaded,
                                          Registry registry);

} // namespace ravel::harness
