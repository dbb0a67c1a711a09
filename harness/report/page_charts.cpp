#include "harness/report/headlines.h"
#include "harness/report/page_parts.h"
#include "harness/report/time_spent.h"

#include <algorithm>

namespace ravel::harness::report {
namespace {

/// More dots would hide the line, and one another.
constexpr size_t max_dots = 200;

/// Positions within the plot are percentages, and its text is outside the drawing, so it suits any width.
Html chart(std::string_view title, const Html& legend, uint64_t top, const Html& plot, std::string_view left,
           std::string_view right) {
  return html("<h3>{}</h3><p class='legend'>{}</p><div class='chart'><div class='y'><span>{}</span><span>0</span></div>"
              "<div class='plot'>{}</div><div class='x'><span>{}</span><span>{}</span></div></div>\n",
              title, legend, with_commas(top), plot, left, right);
}

Html key(std::string_view colour, std::string_view meaning) {
  return html("<span><i class='{}'></i>{}</span>", colour, meaning);
}

/// A chart with a step for each finding, at the time that it was first seen.
Html discovery(const Ledger& ledger, const Cards& cards) {
  std::vector<const FiledFinding*> found;
  found.reserve(ledger.findings.size());
  for (const auto& [id, filed] : ledger.findings)
    found.push_back(&filed);
  std::ranges::stable_sort(found, {}, &FiledFinding::first_seen_seconds);
  const double end = std::max({ledger.seconds, found.back()->first_seen_seconds, 1.0});

  Html steps;
  Html dots;
  for (size_t n = 0; n < found.size(); ++n) {
    const Finding& finding = found[n]->finding;
    const double x = 100 * found[n]->first_seen_seconds / end;
    const double y = 100 - (100 * static_cast<double>(n + 1) / static_cast<double>(found.size()));
    steps += html("H{:.2f}V{:.2f}", x, y);
    if (found.size() <= max_dots)
      dots += html("<a class='dot {}' style='left:{:.2f}%;top:{:.2f}%' href='{}' title='{}, after {}'></a>",
                   finding.is_new() ? "warn" : "", x, y, cards.link(finding.id), finding.id,
                   duration(found[n]->first_seen_seconds));
  }
  return chart(
      "Distinct findings during the campaign",
      dots.empty() ? dots : key("warn", "no known issue") += key("", "known issue"), found.size(),
      html("<svg viewBox='0 0 100 100' preserveAspectRatio='none'><path d='M0 100{}H100'/></svg>{}", steps, dots),
      "0 s", duration(end));
}

/// A chart with a stacked bar for each report.
Html history(std::span<const Snapshot> reports) {
  uint64_t top = 1;
  for (const Snapshot& totals : reports)
    top = std::max(top, totals.unknown + totals.known + totals.fixed);
  Html bars;
  for (const Snapshot& totals : reports) {
    Html stack;
    for (const auto& [colour, count] : {std::pair("good", totals.fixed), {"warn", totals.unknown}, {"", totals.known}})
      stack += html("<i class='{}' style='height:{:.2f}%'></i>", colour,
                    100 * static_cast<double>(count) / static_cast<double>(top));
    bars += html("<div class='bar' title='{}: {} with no known issue, {} known, {} fixed; {}'>{}</div>", totals.time,
                 totals.unknown, totals.known, totals.fixed, counted(totals.new_failures, "new conformance failure"),
                 stack);
  }
  Html legend = key("warn", "no known issue");
  legend += key("", "known issue");
  legend += key("good", "fixed");
  return chart("Findings in each report", legend, top, bars, reports.front().time, reports.back().time);
}

} // namespace

Html time_chart(const Report& report) {
  const std::vector<std::vector<std::string>> table = time_table(report);
  if (table.empty())
    return {};
  const std::vector<TimeSpent> oracles = time_spent(report);
  constexpr std::array parts{std::pair("target", &TimeSpent::target), std::pair("harness", &TimeSpent::harness),
                             std::pair("triage", &TimeSpent::triage),
                             std::pair("conformance", &TimeSpent::conformance)};
  Html rows;
  for (size_t n = 0; n < table.size(); ++n) {
    Html bar;
    if (n > 0 && n <= oracles.size())
      for (const auto& [part, seconds] : parts)
        bar +=
            html("<i class='{}' style='width:{:.2f}%'></i>", part, 100 * oracles[n - 1].*seconds / oracles[0].total());
    Html cells;
    for (const std::string& figure : std::span(table[n]).subspan(1))
      cells += n == 0 ? html("<th>{}</th>", figure) : html("<td>{}</td>", figure);
    rows +=
        html("<tr><th><div><span>{}</span><span class='spent'>{}</span></div></th>{}</tr>\n", table[n][0], bar, cells);
  }
  Html legend;
  for (const auto& [part, seconds] : parts)
    if (seconds == &TimeSpent::conformance ? report.conformance.has_value() : report.campaign.has_value())
      legend += key(part, part);
  return html(
      "<p class='legend'>{}</p><div class='wide'><table class='figures times'>{}</table></div><p class='dim'>{}</p>",
      legend, rows, report.campaign ? time_legend : "");
}

Html charts(const Report& report, const Cards& cards) {
  Html body = report.campaign && !report.campaign->findings.empty() ? discovery(*report.campaign, cards) : Html();
  body += report.history.size() > 1 ? history(report.history) : Html();
  return body;
}

} // namespace ravel::harness::report
