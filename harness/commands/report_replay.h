#pragma once

#include "harness/report/report.h"
#include "oracles/triage/known_issues.h"

#include <set>

namespace ravel::harness {

/// Runs a baseline's findings again.
///
/// A report may be made on another machine than its runs, and a pass there says nothing about the tools under test. So
/// a replay counts only if the tools at hand are those that the runs used.
class FindingReplay {
public:
  /// There is at least one selection, and all have the same tools.
  FindingReplay(Pool& pool, const report::Report& report, std::vector<Selection> selections,
                std::vector<triage::KnownIssue> known);

  /// Sets its change and note, and the known issue that it now matches.
  void operator()(report::Entry& entry) const;

private:
  Result<> replay(report::Entry& entry) const;
  Result<std::string> version_under_test(const Finding& finding, const Specimen& reduced) const;

  Pool& pool_;
  std::vector<Selection> selections_;
  std::vector<triage::KnownIssue> known_;
  /// Of the tools that the runs used.
  std::set<std::string> versions_;
};

} // namespace ravel::harness
