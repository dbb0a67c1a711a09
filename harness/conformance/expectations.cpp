#include "harness/conformance/expectations.h"

#include "oracles/triage/known_issues.h"
#include "oracles/triage/signature.h"
#include "support/text.h"
#include "support/user_files.h"

#include <algorithm>
#include <set>

namespace ravel::harness::conformance {
namespace {

using triage::KnownIssue;

constexpr std::string_view marker = "# 'ravel conform --update-known' rewrites all that follows this line.";

/// The comments in a piece of TOML, each on a line of its own.
std::string comments_in(std::string_view text) {
  std::string comments;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == '"' && c == '\\') {
      ++at;
    } else if (quote != 0) {
      quote = c == quote ? '\0' : quote;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '#') {
      comments += first_line(text.substr(at)) + '\n';
      at = std::min(text.find('\n', at), text.size());
    }
  }
  return comments;
}

/// Where each line starts, by its number from 1. A final newline starts one more.
std::vector<size_t> line_starts(std::string_view text) {
  std::vector<size_t> starts{0, 0};
  for (size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos;)
    starts.push_back(++at);
  return starts;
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

/// An entry that changes is written afresh below its comments. All else stays as the user left it.
Result<std::string> rewritten(std::string text, const Path& file, Results& results) {
  if (text.empty())
    text = fmt::format("format = {}\n", triage::known_issues_format_version);
  if (!text.ends_with('\n'))
    text += '\n';
  if (!text.contains(marker))
    text += fmt::format("\n{}\n", marker);
  RAVEL_LET(all, triage::parse_known_issues(text, file));
  const std::vector<size_t> starts = line_starts(text);
  const auto first_of_ravel =
      std::ranges::find_if(all, [&](const KnownIssue& issue) { return starts[issue.first_line] > text.find(marker); });
  const std::span earlier(first_of_ravel, all.end());
  std::map<std::string, KnownIssue> entries = updated(earlier, results);
  for (auto& [id, entry] : entries)
    std::ranges::sort(entry.tests);

  std::string result;
  size_t copied = 0;
  for (KnownIssue& issue : earlier) {
    const auto now = entries.extract(issue.id);
    const std::string fresh = now ? known_issue_text(now.mapped(), file) : "";
    std::ranges::sort(issue.tests);
    if (fresh == known_issue_text(issue, file))
      continue;
    const size_t start = starts[issue.first_line];
    result += text.substr(copied, start - copied);
    copied = starts[issue.last_line + 1];
    const std::string replacement = comments_in(std::string_view(text).substr(start, copied - start)) + fresh;
    if (replacement.empty() && result.ends_with("\n\n"))
      result.pop_back();
    result += replacement;
  }
  result += text.substr(copied);
  for (const auto& [id, entry] : entries) {
    if (std::ranges::count(all, id, &KnownIssue::id) != 0)
      return error("{}: the id '{}' is Ravel's, but stands in your part of the file; rename it", file.string(), id);
    result += "\n" + known_issue_text(entry, file);
  }
  RAVEL_TRY(triage::parse_known_issues(result, file));
  return result;
}

} // namespace

Result<> update_expectations(const Path& file, Results& results) {
  return update_file(file, [&](const std::string& text) { return rewritten(text, file, results); });
}

} // namespace ravel::harness::conformance
