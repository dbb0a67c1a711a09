#include "harness/report/summary.h"

#include "harness/findings/markdown.h"
#include "harness/report/headlines.h"
#include "support/text.h"

namespace ravel::harness::report {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr size_t max_lines = 30;
constexpr size_t max_cell_bytes = 400;

std::string cell(std::string_view text) { return markdown::text(clipped(text, max_cell_bytes)); }

std::string lines(std::vector<std::string> all) {
  const size_t count = all.size();
  all.resize(std::min(count, max_lines));
  return join(all, "\n") + (count > max_lines ? fmt::format("\n\nAnd {} more.\n", count - max_lines) : "\n");
}

/// The first row is the heading.
std::string table(std::string_view title, Rows rows) {
  if (rows.size() == 1)
    return {};
  std::vector<std::string> text;
  for (auto& row : rows) {
    for (std::string& word : row)
      word = cell(word);
    text.push_back("| " + join(row, " | ") + " |");
  }
  text.insert(text.begin() + 1, "|" + join(std::vector<std::string>(rows[0].size(), "---"), "|") + "|");
  return fmt::format("\n### {}\n\n{}", title, lines(text));
}

std::string list(std::string_view title, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("\n### {} ({})\n\n{}", title, items.size(), lines(items));
}

std::string findings(const Report& report) {
  Rows rows{{"Finding", "Status", "Kind", "Oracle", "Hits", "Blocks", "Signature"}};
  std::string commands;
  for (const Entry& entry : report.entries) {
    const Finding& finding = entry.finding;
    rows.push_back({finding.id, std::string(entry.status()), std::string(name(finding.outcome.kind)),
                    finding.selection.choice.name, with_commas(entry.hits), with_commas(finding.blocks),
                    finding.signature});
    if (entry.needs_attention() && rows.size() < max_lines)
      commands += replay_command(finding, entry.folder()) + "\n";
  }
  return table("Findings", rows) +
         (commands.empty() ? "" : "\nTo replay, in the report's folder:\n\n" + markdown::block(commands, "sh"));
}

std::string conformance_table(const conformance::Results& results) {
  std::map<std::pair<std::string, std::string>, conformance::Counts> by_oracle;
  for (const conformance::TestResult& test : results.tests)
    if (const auto version = results.versions.find(test.configuration); version != results.versions.end())
      ++by_oracle[{test.oracle(), version->second}][test.status];
  Rows rows{{"Oracle", "Version", "Pass", "New failure", "Known failure", "Unexpected pass", "Skipped", "Undecided",
             "Internal"}};
  for (const auto& [oracle, counts] : by_oracle) {
    rows.push_back({oracle.first, oracle.second});
    for (const uint64_t count : counts.of)
      rows.back().push_back(with_commas(count));
  }
  return table("Conformance", rows);
}

std::string campaign_table(const Ledger& ledger) {
  Rows rows{{"Oracle", "Version", "Pass", "Fail", "Skipped", "Undecided", "Internal"}};
  for (const auto& [label, oracle] : ledger.oracles) {
    rows.push_back({label, oracle.version});
    for (const uint64_t count : oracle.tally.counts)
      rows.back().push_back(with_commas(count));
  }
  return table("Campaign", rows);
}

} // namespace

std::string markdown_summary(const Report& report) {
  std::string text = fmt::format("## Ravel: {}\n", verdict(report));
  std::vector<std::string> gaps;
  gaps.reserve(report.gaps.size());
  for (const std::string& gap : report.gaps)
    gaps.push_back("- **Gap:** " + cell(gap));
  text += list("Incomplete", gaps);
  if (!report.compared)
    text += "\nThere is no baseline to compare with.\n";
  for (const Headlines& group : headlines(report)) {
    std::vector<std::string> items;
    items.reserve(group.lines.size());
    for (const Headline& line : group.lines)
      items.push_back(fmt::format("- **{}**: {}", cell(line.name), cell(line.detail)));
    text += list(group.title, items);
  }
  text += findings(report);
  if (report.conformance)
    text += conformance_table(*report.conformance);
  if (report.campaign)
    text += campaign_table(*report.campaign);
  return text + "\nThe report's `index.html` shows each finding in full.\n";
}

} // namespace ravel::harness::report
