#include "harness/commands/report_text.h"

#include "harness/commands/terminal.h"
#include "harness/report/attention.h"
#include "harness/report/finding_text.h"
#include "harness/report/known_causes.h"
#include "harness/report/time_spent.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using namespace report;

// Lists are cut short, since a terminal cannot fold them, and what is less pressing must not push the rest off the
// screen.
constexpr size_t max_listed = 20;
constexpr size_t max_known_causes = 10;

std::string and_more(size_t count, size_t listed) {
  return count > listed ? fmt::format("  and {} more\n", with_commas(count - listed)) : "";
}

std::string finding_lines(const Entry& entry, const Path& folder, std::string_view program) {
  std::vector<std::string> facts = finding_figures(entry);
  std::ranges::move(finding_marks(entry), std::back_inserter(facts));
  const std::string details =
      entry.fails()
          ? fmt::format("{}\n{}", join(facts, ", "), replay_command(entry.finding, folder / entry.folder(), program))
          : fmt::format("{}: {}", entry.finding.id, entry.note);
  return indented(finding_name(entry.finding) + "\n" + indented(details));
}

std::string concern_text(const Concern& concern, const Path& folder, std::string_view program) {
  std::string text = fmt::format("\n{} ({}):\n", concern.title, with_commas(concern.size()));
  const size_t findings = std::min(concern.findings.size(), max_listed);
  const size_t cases = std::min(concern.cases.size(), max_listed);
  for (const Entry* entry : std::span(concern.findings).first(findings))
    text += finding_lines(*entry, folder, program);
  for (const Headline& line : std::span(concern.cases).first(cases))
    text += indented(fmt::format("{}: {}", line.name, line.detail));
  return text + and_more(concern.size(), findings + cases);
}

std::string known_text(const Report& report) {
  const std::vector<KnownCause> causes = known_causes(report);
  if (causes.empty())
    return {};
  std::vector<std::vector<std::string>> rows{{"issue", "failures", "summary"}};
  for (const KnownCause& cause : std::span(causes).first(std::min(causes.size(), max_known_causes))) {
    std::string about(trim(clipped(cause.note.summary, max_detail_bytes) + " " + cause.note.upstream));
    std::ranges::replace(about, '\n', ' ');
    rows.push_back({cause.id, with_commas(cause.hits + cause.tests), about});
  }
  return fmt::format("\nKnown causes ({}):\n{}{}", with_commas(causes.size()), indented(table(rows)),
                     and_more(causes.size(), max_known_causes));
}

std::string oracle_table(const Ledger& ledger) {
  std::vector<std::vector<std::string>> rows{{"oracle", "pass", "fail", "skipped", "undecided", "internal", "target",
                                              "harness", "blame", "triage", "version"}};
  for (const auto& [label, oracle] : ledger.oracles) {
    auto& row = rows.emplace_back(1, label);
    for (const uint64_t count : oracle.tally.counts)
      row.push_back(std::to_string(count));
    for (const double seconds :
         {oracle.target_seconds, oracle.harness_seconds, oracle.blame_seconds, oracle.triage_seconds})
      row.push_back(duration(seconds));
    row.push_back(oracle.version);
  }
  return "\nCases, and where the time went (blame is a part of target and harness):\n" + indented(table(rows));
}

} // namespace

void print_gaps(const Report& report) {
  std::fflush(stdout);
  for (const std::string& gap : report.gaps)
    fmt::print(stderr, "{}\n", printable(gap));
}

void print_report(const Report& report, const Path& folder, std::string_view program, std::string_view closing) {
  fmt::print("{}.\n", verdict(report));
  print_gaps(report);
  std::string text;
  for (const Concern& concern : concerns(report))
    text += concern_text(concern, folder, program);
  if (report.campaign && !report.campaign->fixed_known_issues.empty())
    text += "\nKnown issues that are fixed since the baseline:\n" +
            indented(join(report.campaign->fixed_known_issues, "\n"));
  text += known_text(report);
  if (report.campaign)
    text += oracle_table(*report.campaign);
  if (!report.runs.empty())
    text += "\nRuns:\n" + indented(join(report.runs, "\n"));
  // The verdict is repeated, since the first line may have left the screen by now.
  fmt::print("{}\n{}. {}\n", text, verdict(report), printable(closing));
}

} // namespace ravel::harness
