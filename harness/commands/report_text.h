#pragma once

#include "harness/report/report.h"

namespace ravel::harness {

/// Prints the results of a campaign or a report, with what needs attention first. The gaps go to standard error.
/// `folder` holds the findings, and `closing` says where to read on.
void print_report(const report::Report& report, const Path& folder, std::string_view program, std::string_view closing);
/// Prints only the gaps, as with `--json`.
void print_gaps(const report::Report& report);

} // namespace ravel::harness
