#include "harness/report/known_causes.h"

#include "harness/report/headlines.h"

#include <algorithm>
#include <cctype>

namespace ravel::harness::report {

std::vector<KnownCause> known_causes(const Report& report) {
  std::map<std::string, KnownCause> by_id;
  for (const Entry& entry : report.entries)
    if (entry.is_known()) {
      KnownCause& cause = by_id[entry.finding.known_issue];
      cause.oracles.insert(entry.finding.selection.choice.name);
      cause.hits += entry.hits;
      cause.findings.push_back(&entry);
    }
  if (report.conformance)
    for (const conformance::TestResult& test : report.conformance->tests)
      if (test.status == conformance::Status::KnownFailure) {
        by_id[test.known_issue].oracles.insert(test.oracle());
        ++by_id[test.known_issue].tests;
      }
  std::vector<KnownCause> causes;
  causes.reserve(by_id.size());
  for (auto& [id, cause] : by_id) {
    cause.id = id;
    if (const auto note = report.issues.find(id); note != report.issues.end())
      cause.note = note->second;
    causes.push_back(std::move(cause));
  }
  std::ranges::stable_sort(causes, std::greater(), [](const KnownCause& cause) { return cause.hits + cause.tests; });
  return causes;
}

void note_issues(Report& report, const triage::KnownList& lists) {
  std::map<std::string, IssueNote> all = std::exchange(report.issues, {});
  for (const triage::Expectation& expectation : lists.expectations)
    all[expectation.id] = {expectation.summary};
  for (const triage::KnownIssue& issue : lists.issues)
    all[issue.id] = {issue.summary, issue.upstream};
  for (const KnownCause& cause : known_causes(report))
    report.issues.insert(all.extract(cause.id));
}

std::string dropped_issues(const Ledger& ledger) {
  const size_t count = ledger.dropped_known_issues.size();
  if (count == 0)
    return {};
  return fmt::format("{} {} dropped; summary.json lists {}.", counted(count, "known issue"),
                     count == 1 ? "does not show on these tools, and is" : "do not show on these tools, and are",
                     count == 1 ? "it" : "them");
}

bool is_web_link(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-._~:/?#@!$&()*+,;=%").contains(static_cast<char>(c));
  };
  return (text.starts_with("https://") || text.starts_with("http://")) && std::ranges::all_of(text, is_plain);
}

} // namespace ravel::harness::report
