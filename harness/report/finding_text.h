#pragma once

// How the page, the summary and the terminal speak of one finding.

#include "harness/report/report.h"

namespace ravel::harness::report {

/// What a person knows the finding by, on one line. Its id names its folder.
std::string finding_name(const Finding& finding);
/// The marks that apply to a finding, out of `regressed`, `from source`, `flaky`, `not fully reduced`, `already there`
/// and `extra`.
std::vector<std::string> finding_marks(const Entry& entry);
/// The finding's kind, oracle, hits and blocks.
std::vector<std::string> finding_figures(const Entry& entry);

} // namespace ravel::harness::report
