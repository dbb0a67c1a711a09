#pragma once

#include "harness/findings/finding.h"

namespace ravel::harness {

/// Adds an entry for a finding to a list of known issues, and puts its reduced case in `reproducers/` beside the list.
/// It matches by signature. False if the list has it.
Result<bool> add_known_issue(const Path& list, const Finding& finding, ir::Case reduced);

} // namespace ravel::harness
