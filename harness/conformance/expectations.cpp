#include "harness/conformance/expectations.h"

#include "oracles/triage/known_issues.h"
#include "oracles/triage/signature.h"

#include <algorithm>
#include <set>

namespace ravel::harness::conformance {
namespace {

using triage::KnownIssue;

constexpr std::string_view marker = "# 'ravel conform --update-known' rewrites all that follows this line.";

/// The user's own part of the file, and the marker.
Result<std::string> head_of(const Path& file, bool exists) {
  if (!exists)
    return fmt::format("format = {}\n\n{}\n", triage::known_issues_format_version, marker);
  RAVEL_LET(text, read_file(file));
  const size_t end = text.find(marker);
  return fmt::format("{}{}{}\n", text.substr(0, end), end == std::string::npos ? "\n" : "", marker);
}

void expect(std::map<std::string, KnownIssue>& entries, TestResult& test, const std::string& version) {
  const std::string symptom = triage::symptom(test.outcome);
  const std::string id = "expected-" + finding_id(test.outcome, test.oracle() + symptom);
  KnownIssue& entry = entries
                          .try_emplace(id, KnownIssue{.id = id,
                                                      .summary = fmt::format("{}: {}", test.oracle(), symptom),
                                                      .oracles = {test.oracle()},
                                                      .blame = {test.outcome.blame},
                                                      .signature = symptom})
                          .first->second;
  if (std::ranges::count(entry.kinds, test.outcome.kind) == 0)
    entry.kinds.push_back(test.outcome.kind);
  entry.versions = version;
  entry.tests.push_back(test.name());
  if (std::exchange(test.status, Status::KnownFailure) == Status::NewFailure)
    test.known_issue = id;
}

/// Takes the entries below the marker, and leaves out those that no longer have a test.
std::map<std::string, KnownIssue> updated(std::span<const KnownIssue> earlier, Results& results) {
  std::set<std::string> decided;
  for (const TestResult& test : results.tests)
    if (test.outcome.passed() || test.outcome.failed())
      decided.insert(test.name());
  std::map<std::string, KnownIssue> entries;
  for (const KnownIssue& issue : earlier)
    std::erase_if((entries[issue.id] = issue).tests, [&](const std::string& test) { return decided.contains(test); });
  for (TestResult& test : results.tests)
    if (test.outcome.failed())
      expect(entries, test, results.versions[test.configuration]);
  for (const KnownIssue& issue : earlier)
    if (!issue.tests.empty() && entries[issue.id].tests.empty())
      entries.erase(issue.id);
  return entries;
}

/// Builds the new list in `draft`, which lies beside `file` so that paths to reproducers mean the same in both.
Result<> rewrite(const Path& file, const Path& draft, Results& results) {
  std::error_code status;
  const bool exists = std::filesystem::exists(file, status);
  RAVEL_LET(all, exists ? triage::read_known_issues(file) : std::vector<KnownIssue>());
  RAVEL_LET(head, head_of(file, exists));
  RAVEL_TRY(write_file(draft, head));
  RAVEL_LET(own, triage::read_known_issues(draft));
  for (auto& [id, entry] : updated(std::span(all).subspan(own.size()), results)) {
    if (std::ranges::count(own, id, &KnownIssue::id) != 0)
      return error("{}: the id '{}' is Ravel's, but stands in your part of the file; rename it", file.string(), id);
    std::ranges::sort(entry.tests);
    RAVEL_TRY(append_known_issue(draft, entry));
  }
  RAVEL_LET(text, read_file(draft));
  return write_file(file, text);
}

} // namespace

Result<> update_expectations(const Path& file, Results& results) {
  const Path draft = file.string() + ".draft.partial";
  const Result<> written = rewrite(file, draft, results);
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  return written;
}

} // namespace ravel::harness::conformance
