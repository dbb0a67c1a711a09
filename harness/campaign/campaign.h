#pragma once

#include "harness/campaign/ledger.h"
#include "harness/campaign/opened.h"
#include "harness/findings/examiner.h"

namespace ravel::harness {

struct CampaignLimits {
  /// Each oracle checks the case numbers below this, as far as they belong to the shard.
  std::optional<uint64_t> count;
  /// The limit on wall-clock time. What an interrupted command has already spent counts towards it.
  std::optional<double> seconds;
  /// How long a campaign whose time is up still waits for the batches under way, and classifies their failures.
  /// Reductions go on for a tenth of `seconds` or two seconds, whichever is more, but never beyond this.
  double grace_seconds = 20;
};

struct CampaignEvents {
  /// This is called a few times a second or more. `activity` is empty unless a failure is being reduced.
  std::function<void(const Ledger&, std::string_view activity)> on_progress;
  /// This is called for each finding, once its folder and a summary that lists it are on disk.
  std::function<void(const Finding&)> on_finding;
};

/// Checks cases from the pool's case maker until a limit or an interrupt, and keeps `ledger` and `folder` up to date.
/// It carries on from whatever the ledger has counted.
///
/// Each oracle has its own stream of case numbers, whose results are recorded in order however many workers produce
/// them. Timing decides how far each stream gets, and which of a cause's failures is reduced. While failures wait,
/// checking and triage share the workers equally.
Result<> run_campaign(Pool& pool, std::span<const Opened> oracles, const Examiner& examiner, Ledger& ledger,
                      const Path& folder, const CampaignLimits& limits, const CampaignEvents& events);

} // namespace ravel::harness
