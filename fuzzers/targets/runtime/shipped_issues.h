#pragma once

#include "oracles/oracle.h"
#include "oracles/triage/known_issues.h"

namespace ravel::fuzzers {

/// The known issues of corpus/, compiled in, as far as they show on the libraries that are linked.
class ShippedIssues {
public:
  /// None.
  ShippedIssues() = default;
  /// Replays, each in a child process, the reproducers of the first oracle's issues. A reproducer may be for one of the
  /// other oracles.
  explicit ShippedIssues(std::span<const oracles::OracleInfo> infos);

  /// Whether a case has the settings, the shapes and the pass of an issue whose reproducer ended its process. Surviving
  /// a crash would cost a fork for each input and lose its coverage, so such a case is not run.
  bool may_crash(const ir::Case& subject) const;
  /// Whether a failure looks like an issue. The case is not reduced first, so this is a wider match than a campaign's.
  bool explain(const ir::Case& subject, const oracles::Outcome& outcome) const;

private:
  struct Fatal {
    triage::KnownIssue issue;
    /// Those of its reproducer.
    ir::Settings settings;
  };

  std::vector<triage::KnownIssue> survivable_;
  std::vector<Fatal> fatal_;
  /// The setting that lists the passes to run, if the oracle has one.
  std::string pass_list_;
};

} // namespace ravel::fuzzers
