#include "harness/conformance/expectations.h"

#include "oracles/triage/known_file.h"
#include "oracles/triage/signature.h"
#include "support/text.h"
#include "support/user_files.h"

#include <algorithm>
#include <set>

namespace ravel::harness::conformance {
namespace {

using triage::Expectation;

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

void expect(std::map<std::string, Expectation>& entries, TestResult& test, const std::string& version) {
  const std::string symptom = triage::symptom(test.outcome);
  const std::string id = "expected-" + finding_id(test.outcome, test.oracle() + symptom);
  Expectation& entry =
      entries
          .try_emplace(id, Expectation{.id = id,
                                       .summary = fmt::format("{}: {}", test.oracle(), symptom),
                                       .pattern = {.oracles = {test.oracle()}, .blame = {test.outcome.blame}},
                                       .symptom = symptom})
          .first->second;
  if (std::ranges::count(entry.pattern.kinds, test.outcome.kind) == 0)
    entry.pattern.kinds.push_back(test.outcome.kind);
  entry.versions = version;
  // Results from release 0.1.0 do not have the output.
  const bool lacks_output = test.outcome.kind == oracles::Kind::WrongResult && test.outcome.facts.output == 0;
  entry.tests[test.name()] = lacks_output ? "" : triage::output_digest(test.outcome);
  if (std::exchange(test.status, Status::KnownFailure) == Status::NewFailure)
    test.known_issue = id;
}

/// Brings the entries below the marker up to date with the results. Those that no longer have a test are left out.
std::map<std::string, Expectation> updated(std::span<const Expectation> earlier, Results& results) {
  std::set<std::string> decided;
  for (const TestResult& test : results.tests)
    if (test.outcome.passed() || test.outcome.failed())
      decided.insert(test.name());
  std::map<std::string, Expectation> entries;
  for (const Expectation& old : earlier)
    std::erase_if((entries[old.id] = old).tests, [&](const auto& test) { return decided.contains(test.first); });
  for (TestResult& test : results.tests)
    if (test.outcome.failed())
      expect(entries, test, results.versions[test.configuration]);
  std::erase_if(entries, [](const auto& entry) { return entry.second.tests.empty(); });
  return entries;
}

/// The list's new text. An entry that changes is written afresh below its comments. All else stays as the user left it.
Result<std::string> rewritten(const std::string& before, const Path& file, Results& results) {
  RAVEL_LET(text, triage::ready_for_entries(before, file));
  if (!text.contains(marker))
    text += fmt::format("\n{}\n", marker);
  RAVEL_LET(all, triage::parse_known_list(text, file));
  const std::vector<size_t> starts = line_starts(text);
  const auto first_of_ravel = std::ranges::find_if(
      all.expectations, [&](const Expectation& old) { return starts[old.lines.first] > text.find(marker); });
  const std::span earlier(first_of_ravel, all.expectations.end());
  std::map<std::string, Expectation> entries = updated(earlier, results);

  std::string result;
  size_t copied = 0;
  for (const Expectation& old : earlier) {
    const auto now = entries.extract(old.id);
    const std::string fresh = now ? entry_text(now.mapped()) : "";

    if (fresh == entry_text(old))
      continue;
    const size_t start = starts[old.lines.first];
    result += text.substr(copied, start - copied);
    copied = starts[old.lines.last + 1];
    const std::string replacement = comments_in(std::string_view(text).substr(start, copied - start)) + fresh;
    if (replacement.empty() && result.ends_with("\n\n"))
      result.pop_back();
    result += replacement;
  }
  result += text.substr(copied);
  for (const auto& [id, entry] : entries) {
    if (all.has(id))
      return error("{}: the id '{}' is Ravel's, but stands in your part of the file; rename it", file.string(), id);
    result += "\n" + entry_text(entry);
  }
  RAVEL_TRY(triage::parse_known_list(result, file));
  return result;
}

} // namespace

Result<> update_expectations(const Path& file, Results& results) {
  return update_file(file, [&](const std::string& text) { return rewritten(text, file, results); });
}

} // namespace ravel::harness::conformance
