#pragma once

#include "harness/report/report.h"
#include "oracles/triage/known_issues.h"

namespace ravel::harness::report {

/// A known issue that the runs met.
struct KnownCause {
  std::string id;
  /// Empty if no list that the report was given has the issue.
  IssueNote note;
  std::set<std::string> oracles;
  /// The campaign's failures, and conformance's.
  uint64_t hits = 0;
  uint64_t tests = 0;
  std::vector<const Entry*> findings;
};

/// The most often met first.
std::vector<KnownCause> known_causes(const Report& report);
/// Takes from the lists what they say of the report's known causes.
void note_issues(Report& report, const triage::KnownList& lists);

/// A sentence that counts the dropped known issues, or nothing if there are none.
std::string dropped_issues(const Ledger& ledger);
/// Whether a list's `upstream` may become a link: it is one http or https URL, with nothing that could end the link.
bool is_web_link(std::string_view text);

} // namespace ravel::harness::report
