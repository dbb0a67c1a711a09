#pragma once

#include "harness/campaign/ledger.h"

#include <span>

namespace ravel::harness::report {

struct CampaignRun {
  Path folder;
  Ledger ledger;
};

struct MergedCampaigns {
  Ledger ledger;
  /// The folder of each finding, by id.
  std::map<std::string, Path> folders;
  /// A sentence for each campaign that lacks shards, and each oracle that fell short in a run.
  std::vector<std::string> gaps;
};

/// Runs with one seed and configuration are shards of one campaign, and give the findings, samples and counts that one
/// machine would have had for their cases. Separate campaigns are then added up. There must be at least one run, and
/// their order does not matter.
///
/// Refuses cases that would count twice, and shards that complement one another but are of different campaigns.
Result<MergedCampaigns> merge_campaigns(std::span<const CampaignRun> runs);

/// A sentence that names the missing shards, as in `shards 2, 5-7 of 8 are missing`. It is empty if none is missing.
std::string missing_shards(std::vector<uint32_t> present, uint32_t count);

} // namespace ravel::harness::report
