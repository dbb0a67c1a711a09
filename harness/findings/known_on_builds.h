#pragma once

#include "harness/findings/finding.h"
#include "harness/workers/workers.h"
#include "oracles/triage/classify.h"

#include <list>

namespace ravel::harness {

/// The known issues, with what workers have shown of them on each build that is under test.
class KnownOnBuilds {
public:
  explicit KnownOnBuilds(std::vector<triage::KnownIssue> issues) : issues_(std::move(issues)) {}
  KnownOnBuilds(const KnownOnBuilds&) = delete;

  const std::vector<triage::KnownIssue>& issues() const { return issues_; }

  /// Replays every issue that concerns a selection. Tasks may classify its failures only after this.
  Result<const triage::LiveIssues*> replay(Workers& workers, const Selection& selection,
                                           const oracles::Release& release);

  /// Classifies a failure, replaying only the issues that this needs. A failure that passes on the baseline is never
  /// known.
  Result<triage::Classification> classify(Workers& workers, const Failure& failure);

  /// Says why an issue can claim nothing on the builds met so far, although its reproducer fails.
  Result<> check(Workers& workers, const std::string& issue);

private:
  triage::LiveIssues& on(const Workers& workers, const Selection& selection, const oracles::Release& release);

  std::vector<triage::KnownIssue> issues_;
  std::list<std::pair<Selection, triage::LiveIssues>> builds_;
};

/// A failure with the input, the settings and the outcome of `observed`, on the build of `failure`.
Failure with_observed(Failure failure, const triage::Observed& observed);

} // namespace ravel::harness
