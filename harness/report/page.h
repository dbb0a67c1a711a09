#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// The folder of the pages that hold the cards for which `index.html` has no room.
constexpr const char* further_pages_folder = "more-findings";

/// The text of `index.html` and of each further page, by its path in the report. Each is one file that fetches nothing,
/// and can be read with scripts off. `folder` holds the entries' files.
std::map<Path, std::string> pages(const Report& report, const Path& folder);

} // namespace ravel::harness::report
