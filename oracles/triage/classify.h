#pragma once

// The one place that says whether a failure is a known issue. A live symptom whose pattern fits claims it only on
// evidence:
//
// - If it has a cure, the cured case passes. If that fails too, it is classified in turn.
// - If it has none, the failure has a telling message that is its reproducer's, and crashes in the same function.
// - Or else the case is its reproducer, up to names, order and constants; or it is, with its output, one of the very
//   failures that the user accepted with that reproducer.
//
// A cure is a change to the program, and may by chance also hide a bug that is not its own. Such a bug still shows on
// the cases that the cure leaves alone, unless it needs the very same trigger.

#include "oracles/triage/live_issues.h"

namespace ravel::triage {

struct Classification {
  /// The issue that claims the failure. It is null if the failure is new.
  const LiveIssues::Entry* known = nullptr;
  /// Whether it was a cure that made the case pass in the end.
  bool by_cure = false;

  // The other members are for a new failure.

  /// The ids of the issues whose patterns fit, whether or not this build has them.
  std::set<std::string> resembles;
  /// Whether one of those issues might yet claim the reduced case.
  bool reduction_may_tell = false;
  /// What is left of the failure once every cure that was tried is applied. While it is reduced, those cures keep it
  /// from turning into a known issue.
  Observed rest;
};

/// An error names a case of an issue that cannot be read.
Result<Classification> classify(LiveIssues& issues, const Observed& failure, const Checker& check);

} // namespace ravel::triage
