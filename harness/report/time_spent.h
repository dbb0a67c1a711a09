#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// The seconds that the workers spent on one oracle.
struct TimeSpent {
  std::string oracle;
  double target = 0;
  double harness = 0;
  /// A part of the first two.
  double blame = 0;
  double triage = 0;
  double conformance = 0;

  double total() const { return target + harness + triage + conformance; }
};

/// The longest first.
std::vector<TimeSpent> time_spent(const Report& report);
/// A heading, a row for each of `time_spent`, and then their sum. It has no columns for a kind of run that the report
/// lacks, and no rows at all if no time was spent.
std::vector<std::vector<std::string>> time_table(const Report& report);
/// What the campaign's columns mean.
constexpr std::string_view time_legend = "Target is the system under test, and harness the rest of checking. "
                                         "Blame is a part of those two. Triage classifies and reduces failures.";

/// As in `0.4 s`, `85 s`, `12 min` or `3.5 h`.
std::string duration(double seconds);

} // namespace ravel::harness::report
