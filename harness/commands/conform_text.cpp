#include "harness/commands/conform_text.h"

#include "harness/commands/terminal.h"
#include "oracles/triage/signature.h"

namespace ravel::harness {
namespace {

using conformance::Results;
using conformance::Status;
using conformance::TestResult;

/// The most lines that are listed for each group. The JSON and the JUnit file have them all.
constexpr size_t max_listed = 8;

std::string listed(std::span<const std::string> lines) {
  std::string text;
  for (const std::string& line : lines.first(std::min(lines.size(), max_listed)))
    text += indented(line);
  return lines.size() > max_listed ? text + fmt::format("  and {} more\n", lines.size() - max_listed) : text;
}

/// A row for each oracle and version.
std::string oracle_table(const Results& results) {
  std::map<std::pair<std::string, std::string>, conformance::Counts> sums;
  for (const TestResult& test : results.tests)
    ++sums[{test.oracle(), results.versions.at(test.configuration)}][test.status];
  std::vector<std::vector<std::string>> rows{
      {"oracle", "pass", "new", "known", "unexpected pass", "skipped", "undecided", "internal", "version"}};
  for (const auto& [oracle, counts] : sums) {
    auto& row = rows.emplace_back(1, oracle.first);
    for (const uint64_t count : counts.of)
      row.push_back(std::to_string(count));
    row.push_back(oracle.second);
  }
  return table(rows);
}

/// How many tests each known issue, or each reason to skip or not decide, accounts for.
std::string reasons(const Results& results) {
  std::map<std::string, uint64_t> counts;
  for (const TestResult& test : results.tests)
    if (test.status == Status::KnownFailure)
      ++counts["known failure: " + test.known_issue];
    else if (test.status == Status::Skipped || test.status == Status::Undecided)
      ++counts[fmt::format("{} by {}: {}", name(test.status), test.oracle(), test.outcome.message)];
  std::string text;
  for (const auto& [reason, count] : counts)
    text += fmt::format("{:6} {}\n", count, printable(reason));
  return text.empty() ? text : "\n" + text;
}

std::string notable(const Results& results) {
  std::map<std::string, std::vector<std::string>> groups;
  for (const TestResult& test : results.tests) {
    if (test.status == Status::UnexpectedPass)
      groups["Unexpected passes"].push_back(fmt::format("{} ({})", test.name(), test.known_issue));
    if (test.flaky)
      groups["Flaky"].push_back(fmt::format("{} ({})", test.name(), name(test.status)));
  }
  for (const conformance::Change& change : results.changes)
    groups[fmt::format("Since the baseline, {}", name(change.kind))].push_back(change.name + ": " + change.detail);
  std::string text;
  for (const auto& [heading, lines] : groups)
    text += fmt::format("\n{}:\n{}", heading, listed(lines));
  return text;
}

std::string failures(const Results& results, const Path& folder, std::string_view program) {
  std::map<std::string, std::vector<const TestResult*>> groups;
  for (const TestResult& test : results.tests)
    if (test.status == Status::NewFailure || test.status == Status::Internal)
      groups[test.oracle() + triage::symptom(test.outcome)].push_back(&test);
  std::string text;
  for (const auto& [key, tests] : groups) {
    std::vector<std::string> names;
    for (const TestResult* test : tests)
      names.push_back(test->name());
    const TestResult& first = *tests.front();
    text += fmt::format("\n{}: {}\n{}", first.status == Status::Internal ? "A fault of Ravel's own" : "New",
                        describe(first.outcome), listed(names));
    text += indented("to replay the first: " + replay_command(results, first, program));
    if (const auto filed = results.findings.find(first.finding); filed != results.findings.end())
      text += indented("reduced: " + (folder / filed->second.folder()).string());
  }
  return text;
}

} // namespace

std::string describe(const Results& results, const Path& folder, std::string_view program) {
  std::string text = oracle_table(results) + reasons(results) + notable(results) + failures(results, folder, program);
  text += "\n";
  for (const std::string& problem : results.problems)
    text += printable(problem) + "\n";
  const conformance::Counts counts = results.counts();
  return text + fmt::format("{}: {} tests in {} configurations, {} decided, {} new failures, {:.0f}s\n",
                            !results.completed ? "Interrupted"
                            : results.green()  ? "Green"
                                               : "Not green",
                            counts.total(), results.versions.size(), counts.decided(), counts[Status::NewFailure],
                            results.seconds);
}

} // namespace ravel::harness
