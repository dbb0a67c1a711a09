#pragma once

// Why a campaign may not be taken for a clean one, although it has no new finding.

#include "harness/campaign/ledger.h"

namespace ravel::harness {

/// The share of what it does not skip that each oracle must decide.
constexpr uint32_t least_decided_percent = 90;

/// The most common of them, to follow a sentence, as in `: too wide (12); too deep (3)`. Empty if there are none.
std::string main_reasons(const std::map<std::string, uint64_t>& reasons);

/// A sentence for each oracle that has decided nothing, or too little.
std::vector<std::string> shortfalls(const Ledger& ledger);
/// A sentence for each oracle that has failures unexamined or checks unfinished, or whose failures only a baseline
/// excuses while nothing passes.
std::vector<std::string> loose_ends(const Ledger& ledger);

} // namespace ravel::harness
