#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// The seconds that the workers spent on one oracle.
struct TimeSpent {
  std::string oracle;
  double target = 0;
  double harness = 0;
  /// The time spent finding blames, which is a part of `target` and `harness`.
  double blame = 0;
  double triage = 0;
  double conformance = 0;

  double total() const { return target + harness + triage + conformance; }
};

/// The time spent on each oracle, with the longest first.
std::vector<TimeSpent> time_spent(const Report& report);
/// A heading, a row for each of `time_spent`, and then their sum. It has no columns for a kind of run that the report
/// lacks, and no rows at all if no time was spent.
std::vector<std::vector<std::string>> time_table(const Report& report);
/// What the campaign's columns mean.
constexpr std::string_view time_legend = "Target is the system under test, and harness the rest of checking. "
                                         "Blame is a part of those two. Triage classifies and reduces failures.";

/// A time in a fitting unit, as in `0.4 s`, `85 s`, `12 min` or `3.5 h`.
std::string duration(double seconds);

} // namespace ravel::harness::report
