#pragma once

#include "harness/conformance/baseline.h"
#include "harness/findings/known_on_builds.h"
#include "harness/report/report.h"
#include "harness/workers/builds.h"

#include <set>

namespace ravel::harness {

/// Runs a baseline's findings again.
///
/// A report may be made on another machine than its runs, and a pass there says nothing about the tools under test. So
/// a replay counts only if the tools at hand are those that the runs used.
class FindingReplay {
public:
  /// There must be at least one selection, and all must have the same tools.
  FindingReplay(Pool& pool, const report::Report& report, std::vector<Selection> selections,
                const std::vector<triage::KnownIssue>& known);

  /// Replays one finding, and sets the entry's change and note, and the known issue that it now matches.
  void operator()(report::Entry& entry);
  /// A sentence for each new finding that the runs' oracles may still have, and that could not be replayed.
  const std::vector<std::string>& gaps() const { return gaps_; }

private:
  Result<> replay(report::Entry& entry);
  /// Marks the finding as known if each of its cases that still fails is a known issue.
  Result<> classify(Finding& finding, conformance::EarlierFinding earlier);
  bool was_tested(const Finding& finding) const;
  /// Probes the finding's oracle, and returns the reply. It is an error if the build here is not the one that the runs
  /// tested.
  Result<Reply> build_under_test(const Finding& finding, const InputFile& reduced);

  Pool& pool_;
  Builds here_;
  std::vector<Selection> selections_;
  KnownOnBuilds known_;
  std::vector<triage::KnownIssue> issues_;
  /// The versions and the digests of the builds that the runs used.
  std::set<std::string> versions_;
  std::set<std::string> builds_;
  /// Each oracle's name, with the project that it tested.
  std::set<std::pair<std::string, std::string>> tested_;
  std::vector<std::string> gaps_;
};

} // namespace ravel::harness
