#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// How many reports a history goes back.
constexpr size_t max_history = 60;

/// Marks what changed since `baseline`. Its findings that these runs did not meet join the report, each with the change
/// and the note that `replay` gives it. So a finding is followed from report to report until it is fixed.
void compare(Report& report, const Report& baseline, const std::function<void(Entry&)>& replay);

} // namespace ravel::harness::report
