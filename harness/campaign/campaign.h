#pragma once

#include "harness/campaign/recorder.h"

namespace ravel::harness {

struct CampaignLimits {
  /// Each oracle checks the case numbers below this, as far as they belong to the shard.
  std::optional<uint64_t> count;
  /// Of wall-clock time, with what an interrupted command has already spent.
  std::optional<double> seconds;
  /// How long after that it still waits for the batches under way, and examines failures.
  double grace_seconds = 20;
};

struct CampaignEvents {
  /// A few times a second. `activity` is empty unless a failure is being examined.
  std::function<void(const Ledger&, std::string_view activity)> on_progress;
  /// The finding's folder, and a summary that lists it, are on disk.
  std::function<void(const Finding&)> on_finding;
};

/// Checks cases from the pool's case maker until a limit or an interrupt, and keeps `ledger` and `folder` up to date.
/// It carries on from whatever the ledger has counted.
///
/// Each oracle has its own stream of case numbers, whose results are recorded in order however many workers produce
/// them. Timing decides only how far each stream gets. A failure is reduced on half the workers, and on any others that
/// have nothing to check.
Result<> run_campaign(Pool& pool, std::span<const Opened> oracles, Examiner::Options examining, Ledger& ledger,
                      const Path& folder, const CampaignLimits& limits, const CampaignEvents& events);

} // namespace ravel::harness
