#include "harness/report/summary.h"

#include "harness/findings/markdown.h"
#include "harness/report/attention.h"
#include "harness/report/finding_text.h"
#include "harness/report/known_causes.h"
#include "harness/report/time_spent.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness::report {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr size_t max_lines = 30;
constexpr size_t max_rows = 100;
constexpr size_t max_cell_bytes = 400;

std::string cell(std::string_view text) { return markdown::text(clipped(text, max_cell_bytes)); }

std::string lines(std::vector<std::string> all, size_t most = max_lines) {
  const size_t count = all.size();
  all.resize(std::min(count, most));
  return join(all, "\n") + (count > most ? fmt::format("\n\nAnd {} more.\n", with_commas(count - most)) : "\n");
}

/// Makes a table of cells that are already Markdown. The first row is the heading.
std::string grid(const Rows& rows) {
  std::vector<std::string> text;
  for (const auto& row : rows)
    text.push_back("| " + join(row, " | ") + " |");
  text.insert(text.begin() + 1, "|" + join(std::vector<std::string>(rows[0].size(), "---"), "|") + "|");
  return lines(text, max_rows + 2);
}

/// Makes a titled table of cells that are plain text.
std::string table(std::string_view title, Rows rows) {
  if (rows.size() <= 1)
    return {};
  for (auto& row : rows)
    for (std::string& word : row)
      word = cell(word);
  return fmt::format("\n### {}\n\n{}", title, grid(rows));
}

std::string list(std::string_view title, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("\n### {} ({})\n\n{}", title, with_commas(items.size()), lines(items));
}

std::string attention(const Report& report) {
  std::string text;
  std::vector<std::string> commands;
  for (const Concern& concern : concerns(report)) {
    std::vector<std::string> items;
    for (const Entry* entry : concern.findings) {
      std::vector<std::string> facts = finding_figures(*entry);
      std::ranges::move(finding_marks(*entry), std::back_inserter(facts));
      items.push_back(fmt::format("- **{}** ({}): {}", cell(finding_name(entry->finding)), cell(entry->finding.id),
                                  cell(entry->fails() ? join(facts, ", ") : entry->note)));
      if (entry->needs_attention() && commands.size() < max_lines)
        commands.push_back(replay_command(entry->finding, entry->folder()));
    }
    for (const Headline& line : concern.cases)
      items.push_back(fmt::format("- **{}**: {}", cell(line.name), cell(line.detail)));
    text += list(concern.title, items);
  }
  if (!commands.empty())
    text += "\nTo replay, in the report's folder:\n\n" + markdown::block(join(commands, "\n"), "sh");
  return text;
}

std::string known_table(const Report& report) {
  Rows rows{{"Issue", "Summary", "Upstream", "Hits", "Tests"}};
  for (const KnownCause& cause : known_causes(report)) {
    const std::string& upstream = cause.note.upstream;
    rows.push_back({cell(cause.id), cell(cause.note.summary),
                    is_web_link(upstream) ? "<" + upstream + ">" : cell(upstream), with_commas(cause.hits),
                    with_commas(cause.tests)});
  }
  std::string text;
  if (rows.size() > 1)
    text = fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", counted(rows.size() - 1, "known cause"),
                       grid(rows));
  if (report.campaign && !report.campaign->dropped_known_issues.empty())
    text += fmt::format("\n{}\n", dropped_issues(*report.campaign));
  return text.empty() ? text : "\n### Known causes\n" + text;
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
  text += attention(report) + known_table(report);
  if (const std::string times = table("Where the time went", time_table(report)); !times.empty())
    text += report.campaign ? fmt::format("{}\n{}\n", times, time_legend) : times;
  if (report.conformance)
    text += conformance_table(*report.conformance);
  if (report.campaign)
    text += campaign_table(*report.campaign);
  return text + "\nThe report's `index.html` leads to each finding in full.\n";
}

} // namespace ravel::harness::report
