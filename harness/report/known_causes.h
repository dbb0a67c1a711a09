#pragma once

#include "harness/report/report.h"
#include "oracles/triage/known_issues.h"

namespace ravel::harness::report {

/// A known issue that the runs met.
struct KnownCause {
  std::string id;
  /// The issue's summary and link. It is empty if no list that the report was given has the issue.
  IssueNote note;
  std::set<std::string> oracles;
  /// How many of the campaign's failures it accounts for, and how many failing conformance tests.
  uint64_t hits = 0;
  uint64_t tests = 0;
  std::vector<const Entry*> findings;
};

/// The known issues that the runs met, with the most often met first.
std::vector<KnownCause> known_causes(const Report& report);
/// Copies into the report what the lists say of its known causes.
void note_issues(Report& report, const triage::KnownList& lists);

/// A sentence that counts the dropped known issues, or nothing if there are none.
std::string dropped_issues(const Ledger& ledger);
/// Whether a list's `upstream` may become a link: it is one http or https URL, with nothing that could end the link.
bool is_web_link(std::string_view text);

} // namespace ravel::harness::report
