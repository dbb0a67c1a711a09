#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// `index.html`: one file that fetches nothing, and can be read with scripts off. `folder` holds the entries' files.
std::string page(const Report& report, const Path& folder);

} // namespace ravel::harness::report
