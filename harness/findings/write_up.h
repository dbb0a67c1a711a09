#pragma once

#include "harness/findings/finding_folder.h"
#include "oracles/triage/known_issues.h"

namespace ravel::harness {

/// `report.md`: the finding as a report for the upstream tracker. If it shows from source, it is of that source.
std::string write_up(const FindingFiles& files);
constexpr const char* report_file = "report.md";

/// For a finding that shows from source: the report of the input on which it was found, and the name of its file.
std::string write_up_as_found(const FindingFiles& files);
constexpr const char* as_found_file = "as-found.md";

/// The report of a known issue that has been replayed: what its record says, and then the finding.
std::string write_up_known(const FindingFiles& files, const triage::KnownIssue& issue);

/// The report of a known issue that has not been seen to fail here. It has the record, the record's file if there is
/// one, and a line for each check that was made of that.
std::string write_up_record(const triage::KnownIssue& issue, const std::optional<InputFile>& file,
                            std::span<const std::string> tried);

} // namespace ravel::harness
