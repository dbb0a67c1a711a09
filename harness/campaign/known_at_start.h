#pragma once

#include "harness/campaign/recorder.h"
#include "harness/findings/examiner.h"

namespace ravel::harness {

/// What the replay of the known issues shows of a campaign's builds.
struct KnownAtStart {
  std::vector<triage::Symptom> live;
  /// The ids of the issues that still show on a build. `dropped_ids` are those that concern one of the oracles, and
  /// show on none.
  std::set<std::string> live_ids;
  std::vector<std::string> dropped_ids;

  /// A reproducer that fails on a release that should have its fix.
  struct Regression {
    const Opened* oracle;
    const triage::LiveIssues::Entry* entry;
  };
  std::vector<Regression> regressions;
};

Result<KnownAtStart> replay_known(Pool& pool, KnownOnBuilds& known, std::span<const Opened> oracles);

/// Files each regression as a new finding, unless the run has that finding already.
Result<> file_regressions(const KnownAtStart& start, Examiner& examiner, Registry registry, Recorder recorder);

} // namespace ravel::harness
