#include "harness/report/headlines.h"
#include "harness/report/page_parts.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>

namespace ravel::harness::report {
namespace {

using conformance::Status;
using oracles::Verdict;

constexpr size_t max_reason_bytes = 300;
constexpr size_t max_reasons = 200;

double share(uint64_t part, uint64_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
}

Html cell(std::string_view colour, std::string_view label, std::string_view figures) {
  return html("<span class='cell {}'><b>{}</b> {}</span>", colour, label, figures);
}

Html oracle_row(std::string_view name, std::string_view facts, const Html& cells) {
  return html("<tr><th scope='row'>{}<small>{}</small></th><td>{}</td></tr>\n", name, facts, cells);
}

Html conformance_cell(std::string_view label, const conformance::Counts& counts) {
  std::vector<std::string> figures;
  for (size_t status = 0; status < counts.of.size(); ++status)
    if (counts.of[status] > 0)
      figures.push_back(fmt::format("{} {}", with_commas(counts.of[status]), conformance::status_names[status]));
  std::string text = join(figures, ", ");
  std::ranges::replace(text, '-', ' ');
  const bool fails = counts[Status::NewFailure] + counts[Status::Internal] > 0;
  return cell(fails                              ? "bad"
              : counts[Status::KnownFailure] > 0 ? "warn"
              : counts.decided() > 0             ? "good"
                                                 : "",
              label, text);
}

Html conformance_matrix(const conformance::Results& results) {
  std::map<std::string, conformance::Counts> counts = results.counts_by_configuration();
  std::map<std::pair<std::string, std::string>, Html> cells;
  for (const auto& [configuration, version] : results.versions) {
    const size_t colon = configuration.find(':');
    std::string label = colon == std::string::npos ? "default" : configuration.substr(colon + 1);
    cells[{configuration.substr(0, colon), version}] += conformance_cell(label, counts[configuration]);
  }
  Html rows;
  for (const auto& [oracle, row] : cells)
    rows += oracle_row(oracle.first, oracle.second, html("<div>{}</div>", row));
  return html("<h3>Conformance</h3><table class='matrix'>{}</table>", rows);
}

/// Whether a setting's cases fail more often than chance explains at the oracle's overall rate, by three standard
/// deviations.
bool stands_out(const Tally& tally, const Tally& all) {
  const double rate = share(all[Verdict::Fail], all.decided()) / 100;
  const double expected = rate * static_cast<double>(tally.decided());
  return tally[Verdict::Fail] > 2 &&
         static_cast<double>(tally[Verdict::Fail]) > expected + (3 * std::sqrt(expected * (1 - rate)));
}

Html campaign_cell(std::string_view label, const Tally& tally, const Tally& all) {
  if (tally.decided() == 0)
    return cell("", label, "none decided");
  const std::string_view if_failing = stands_out(tally, all) ? "bad" : "warn";
  return cell(tally[Verdict::Fail] == 0 ? "good" : if_failing, label,
              fmt::format("{} / {}", with_commas(tally[Verdict::Fail]), with_commas(tally.decided())));
}

/// A line for each setting that varied.
Html setting_lines(const OracleLedger& oracle) {
  std::map<std::string, std::vector<std::pair<std::string, Tally>>> by_key;
  for (const auto& [setting, tally] : oracle.by_setting)
    by_key[setting.substr(0, setting.find('='))].emplace_back(setting.substr(setting.find('=') + 1), tally);
  Html lines = html("<dt>all</dt><dd>{}</dd>", campaign_cell("", oracle.tally, oracle.tally));
  std::vector<std::string> constant;
  for (auto& [key, values] : by_key) {
    if (values.size() == 1) {
      constant.push_back(key + "=" + values[0].first);
      continue;
    }
    std::ranges::stable_sort(values, {}, [](const auto& value) { return parse_unsigned(value.first); });
    Html cells;
    for (const auto& [value, tally] : values)
      cells += campaign_cell(value, tally, oracle.tally);
    lines += html("<dt>{}</dt><dd>{}</dd>", key, cells);
  }
  if (!constant.empty())
    lines += html("<dt>always</dt><dd class='dim'>{}</dd>", join(constant, ", "));
  return html("<dl>{}</dl>", lines);
}

Html campaign_matrix(const Ledger& ledger) {
  Html rows;
  for (const auto& [label, oracle] : ledger.oracles)
    rows += oracle_row(label,
                       fmt::format("{}\n{}, {:.1f}% decided", oracle.version, counted(oracle.tally.total(), "case"),
                                   share(oracle.tally.decided(), oracle.tally.total())),
                       setting_lines(oracle));
  return html("<h3>Campaign</h3><p class='dim'>Failed / decided cases, known issues included. Red marks a value that "
              "fails clearly more often than its oracle as a whole.</p><table class='matrix'>{}</table>",
              rows);
}

struct Reason {
  std::string oracle;
  Verdict verdict;
  std::string text;

  auto operator<=>(const Reason&) const = default;
};

/// How often each reason was given in the campaign, and how often in conformance.
using ReasonCounts = std::map<Reason, std::pair<uint64_t, uint64_t>>;

ReasonCounts count_reasons(const Report& report) {
  ReasonCounts counts;
  if (report.campaign)
    for (const auto& [label, oracle] : report.campaign->oracles) {
      for (const auto& [reason, count] : oracle.skip_reasons)
        counts[{label, Verdict::Skipped, reason}].first += count;
      for (const auto& [reason, count] : oracle.undecided_reasons)
        counts[{label, Verdict::Undecided, reason}].first += count;
    }
  if (report.conformance)
    for (const conformance::TestResult& test : report.conformance->tests)
      if (test.status == Status::Skipped || test.status == Status::Undecided)
        ++counts[{test.oracle(), test.outcome.verdict, test.outcome.message}].second;
  return counts;
}

} // namespace

Html matrices(const Report& report) {
  Html body = report.conformance ? conformance_matrix(*report.conformance) : Html();
  body += report.campaign ? campaign_matrix(*report.campaign) : Html();
  return body;
}

Html reasons(const Report& report) {
  const ReasonCounts counts = count_reasons(report);
  if (counts.empty())
    return html("<p class='dim'>Every case was decided.</p>");
  std::vector<std::pair<Reason, std::pair<uint64_t, uint64_t>>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& row) { return row.second.first + row.second.second; });
  sorted.resize(std::min(sorted.size(), max_reasons));
  const auto figure = [](uint64_t count) { return count == 0 ? "" : with_commas(count); };
  Html rows;
  for (const auto& [reason, count] : sorted)
    rows += html("<tr><td><b>{}</b> <span class='chip {}'>{}</span> {}</td><td>{}</td><td>{}</td></tr>\n",
                 reason.oracle, reason.verdict == Verdict::Undecided ? "warn" : "", name(reason.verdict),
                 clipped(reason.text, max_reason_bytes), figure(count.first), figure(count.second));
  Html body = html("<table class='figures'><tr><th>Reason</th><th>Cases</th><th>Tests</th></tr>\n{}</table>"
                   "<p class='dim'>Cases are the campaign's, and tests are conformance's.</p>",
                   rows);
  if (counts.size() > max_reasons)
    body += html("<p class='dim'>{} are left out.</p>", counted(counts.size() - max_reasons, "rarer reason"));
  return body;
}

} // namespace ravel::harness::report
