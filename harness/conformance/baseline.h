#pragma once

#include "harness/conformance/results.h"

namespace ravel::harness::conformance {

/// How the tests of `now` differ from the baseline's, within the shards of `now`. A test is fixed only if it failed
/// there and was not flaky, and the same case has passed now.
std::vector<Change> compare_tests(const Results& baseline, const Results& now);
/// Applies two rules to the changes since the baseline. A test that passed in the baseline and now fails is a new
/// failure, whatever known issue it resembles. A configuration that passed tests there and is now missing is a problem.
void count_losses(Results& results);

/// A finding of an earlier run.
struct EarlierFinding {
  Finding finding;
  InputFile reduced;
  /// Each other reduced case in its folder, as if it were the finding's only one.
  std::vector<EarlierFinding> variants;
};

Result<EarlierFinding> read_earlier_finding(const Path& folder);

/// Reads the findings in the `findings/` of a campaign's, a conformance run's or a report's folder.
Result<std::vector<EarlierFinding>> read_findings(const Path& folder);

/// Checks a finding's reduced input again, with its own settings, on the tools of the selection for its oracle. It is
/// fixed only if every run passes, and so does each of its variants. A finding that needs a setting that can run a
/// program is replayed only if a selection has the same setting.
Change replay_finding(Pool& pool, const EarlierFinding& earlier, std::span<const Selection> selections);

} // namespace ravel::harness::conformance
