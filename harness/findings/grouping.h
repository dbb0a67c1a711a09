#pragma once

// How new failures are told apart, and put together.

#include "harness/findings/finding_folder.h"

namespace ravel::harness {

/// What can be told of a failure before it is reduced: its symptom, and how it fares on the baseline.
std::string symptom_key(const oracles::Outcome& outcome, OnBaseline on_baseline);

/// What wrong code may depend on: the features of its case and, unless its blame is exact, the settings that are not at
/// their simplest. Once the case is reduced, the failure needs each of them. Any other failure has none.
std::set<std::string> ingredients(const Failure& failure, Registry registry);

/// Describes a reduced failure as a new finding.
FindingFiles new_finding(const Failure& original, const Failure& reduced, Registry registry);
/// Marks a finding as an instance of this known issue, and gives it the issue's signature.
void mark_as_known(Finding& finding, const std::string& issue);

/// Whether the evidence says that two new findings have one cause. They must fail on the same releases. Then either
/// one cure mends both in one pass, or they have one symptom, and one needs all that the other does.
bool have_one_cause(const Finding& one, const Finding& other);

} // namespace ravel::harness
