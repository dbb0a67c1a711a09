#pragma once

#include "harness/findings/finding_folder.h"

namespace ravel::harness {

/// `report.md`: the finding as a report for the upstream tracker. If it shows from source, it is of that source.
std::string write_up(const FindingFiles& files);

/// For a finding that shows from source: the report of the input on which it was found, and the name of its file.
std::string write_up_as_found(const FindingFiles& files);
constexpr const char* as_found_file = "as-found.md";

} // namespace ravel::harness
