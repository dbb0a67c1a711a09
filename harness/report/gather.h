#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// Reads and merges runs. Each folder is a campaign's, a conformance run's, a report's, or has runs somewhere below it.
/// A report is taken only where it is named, since it would repeat the runs beside it.
Result<Report> gather(std::span<const Path> folders);

} // namespace ravel::harness::report
