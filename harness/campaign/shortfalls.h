#pragma once

// The reasons why a campaign that has no new finding may still not count as clean.

#include "harness/campaign/ledger.h"

namespace ravel::harness {

/// The percentage of its cases that each oracle must decide, not counting those that it skips.
constexpr uint32_t least_decided_percent = 90;

/// The most common reasons with their counts, to follow a sentence, as in `: too wide (12); too deep (3)`. It is empty
/// if there are none.
std::string main_reasons(const std::map<std::string, uint64_t>& reasons);

/// A sentence for each oracle that has decided nothing, or too little.
std::vector<std::string> shortfalls(const Ledger& ledger);
/// A sentence for each oracle that has unexamined failures or unfinished checks, or that passed no case and has a
/// finding which is excused because the baseline fails alike.
std::vector<std::string> loose_ends(const Ledger& ledger);

} // namespace ravel::harness
