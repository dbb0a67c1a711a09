#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// The file that makes a folder a report's. docs/reports.md describes it.
constexpr const char* report_file = "report.json";

std::string report_json(const Report& report);
/// What a report's folder holds besides its runs: their list, the gaps, the history, and the entries that are not
/// counted, each with only the id and the known issue of its finding.
Result<Report> read_report_json(const Path& folder);

} // namespace ravel::harness::report
