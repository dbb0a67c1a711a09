#include "harness/report/headlines.h"
#include "harness/report/page_parts.h"

#include <algorithm>

namespace ravel::harness::report {
namespace {

std::string duration(double seconds) {
  return seconds < 180 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60);
}

/// Positions within the plot are percentages, and its text is outside the drawing, so it suits any width.
Html chart(std::string_view title, const Html& legend, uint64_t top, const Html& plot, std::string_view left,
           std::string_view right) {
  return html("<h3>{}</h3><p class='legend'>{}</p><div class='chart'><div class='y'><span>{}</span><span>0</span></div>"
              "<div class='plot'>{}</div><div class='x'><span>{}</span><span>{}</span></div></div>\n",
              title, legend, top, plot, left, right);
}

Html key(std::string_view colour, std::string_view meaning) {
  return html("<span><i class='{}'></i>{}</span>", colour, meaning);
}

/// A step for each finding, at the time that it was first seen.
Html discovery(const Ledger& ledger) {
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
    dots += html("<a class='dot {}' style='left:{:.2f}%;top:{:.2f}%' href='#{}' title='{}, after {}'></a>",
                 finding.is_new() ? "warn" : "", x, y, finding_anchor(finding.id), finding.id,
                 duration(found[n]->first_seen_seconds));
  }
  return chart(
      "Distinct findings during the campaign", key("warn", "no known issue") += key("", "known issue"), found.size(),
      html("<svg viewBox='0 0 100 100' preserveAspectRatio='none'><path d='M0 100{}H100'/></svg>{}", steps, dots),
      "0 s", duration(end));
}

/// A stacked bar for each report.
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

Html charts(const Report& report) {
  Html body = report.campaign && !report.campaign->findings.empty() ? discovery(*report.campaign) : Html();
  body += report.history.size() > 1 ? history(report.history) : Html();
  return body;
}

} // namespace ravel::harness::report
