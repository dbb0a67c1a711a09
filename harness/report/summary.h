#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// `summary.md`, for a CI job's page. Long lists are cut, since GitHub takes at most 1 MiB.
std::string markdown_summary(const Report& report);

} // namespace ravel::harness::report
