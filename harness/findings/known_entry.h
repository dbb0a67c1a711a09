#pragma once

#include "harness/findings/finding.h"
#include "oracles/triage/known_issues.h"

namespace ravel::harness {

/// Adds an entry to a list of known issues for a finding's reduced case, and one for each of its variants. The cases
/// are copied from the finding's folder to `reproducers/` beside the list. Returns false if the list has them all.
Result<bool> add_known_issue(const Path& list, const Finding& finding, const Path& folder);

/// Whether the list has entries that were written for this very finding, and that describe each of its reduced cases.
/// Nothing is run.
bool lists_each_case(std::span<const triage::KnownIssue> issues, const Finding& finding, const Path& folder);

} // namespace ravel::harness
