#pragma once

#include "harness/workers/pool.h"
#include "oracles/triage/known_issues.h"

namespace ravel::harness {

/// Checks an issue's reproducer on the selection's tools, and with its text settings, such as a device or a command.
Result<Job> reproducer_job(const triage::KnownIssue& issue, const Selection& selection, Registry registry);

struct ReplayedIssues {
  /// Those that still fail as described, and those that could not be replayed.
  std::vector<triage::KnownIssue> active;
  /// The ids of the rest.
  std::vector<std::string> dropped;
  /// How the reproducers of those do fail, where they fail in another way than their entries say.
  std::vector<oracles::Outcome> failing_otherwise;
};

/// Replays the reproducer of each issue that concerns one of the selections. It stays if it shows on any.
Result<ReplayedIssues> replay_known_issues(Pool& pool, std::span<const triage::KnownIssue> issues,
                                           std::span<const Selection> selections);

} // namespace ravel::harness
