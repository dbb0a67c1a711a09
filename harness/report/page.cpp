#include "harness/report/page.h"

#include "harness/report/headlines.h"
#include "harness/report/page_parts.h"
#include "support/text.h"

#include <set>

namespace ravel::harness::report {
namespace {

#include "page_assets.inc"

/// Those after it are behind a click.
constexpr size_t max_open_headlines = 5;

Html items(std::span<const std::string> lines) {
  Html list;
  for (const std::string& line : lines)
    list += html("<li>{}</li>", line);
  return html("<ul>{}</ul>", list);
}

Html headline_box(const Headlines& group, bool compared, const std::set<std::string>& cases_with_cards) {
  Html open;
  Html folded;
  for (size_t n = 0; n < group.lines.size(); ++n) {
    const Headline& line = group.lines[n];
    Html name = html("<b>{}</b>", line.name);
    if (line.is_finding || cases_with_cards.contains(line.name))
      name = html("<a href='#{}'>{}</a>", line.is_finding ? finding_anchor(line.name) : case_anchor(line.name), name);
    (n < max_open_headlines ? open : folded) += html("<li>{} <span>{}</span></li>", name, line.detail);
  }
  Html body = html("<ul>{}</ul>", open);
  if (open.empty())
    body = html("<p>{}</p>", compared || group.key == "new" ? "Nothing." : "No baseline.");
  if (!folded.empty())
    body += html("<details><summary>{} more</summary><ul>{}</ul></details>", group.lines.size() - max_open_headlines,
                 folded);
  return html("<section class='box {}'><h2>{} <em>{}</em></h2>{}</section>\n", open.empty() ? "empty" : group.key,
              group.title, group.lines.size(), body);
}

Html headline_boxes(const Report& report) {
  std::set<std::string> cases_with_cards;
  if (report.conformance)
    for (const conformance::TestResult& test : report.conformance->tests)
      if (has_card(test))
        cases_with_cards.insert(test.case_name);
  Html boxes;
  for (const Headlines& group : headlines(report))
    if (group.key != "unchecked" || !group.lines.empty())
      boxes += headline_box(group, report.compared, cases_with_cards);
  return html("<div class='boxes'>{}</div>", boxes);
}

std::string totals(const Report& report) {
  std::vector<std::string> parts;
  if (!report.history.empty())
    parts.push_back(report.history.back().time + " UTC");
  if (report.conformance)
    parts.push_back(counted(report.conformance->tests.size(), "conformance test"));
  if (report.campaign)
    parts.push_back(counted(report.campaign->tally().total(), "fuzzed case"));
  parts.push_back(counted(report.entries.size(), "finding"));
  return join(parts, " · ");
}

Html runs(const Report& report) {
  Html body = items(report.runs);
  const auto add = [&](std::string_view title, std::span<const std::string> lines) {
    if (!lines.empty())
      body += html("<details><summary>{} ({})</summary>{}</details>", title, lines.size(), items(lines));
  };
  if (report.conformance) {
    std::vector<std::string> missing;
    missing.reserve(report.conformance->missing.size());
    for (const Missing& oracle : report.conformance->missing)
      missing.push_back(fmt::format("{}: {}", oracle.name, oracle.reason));
    add("Oracles and devices that were not present", missing);
    add("Conformance filters", report.conformance->filters);
  }
  if (report.campaign) {
    add("Known issues that do not show on these tools", report.campaign->dropped_known_issues);
    add("Those of them that show on the build named with --against", report.campaign->fixed_known_issues);
    add("The campaign's configuration", report.campaign->configuration);
  }
  return body;
}

} // namespace

std::string finding_anchor(std::string_view id) { return "finding-" + percent_encode(id); }
std::string case_anchor(std::string_view name) { return "case-" + percent_encode(name); }

std::string page(const Report& report, const Path& folder) {
  Html links;
  Html sections;
  const auto add = [&](std::string_view id, std::string_view title, const Html& body) {
    if (body.empty())
      return;
    links += html("<a href='#{}'>{}</a>", id, title);
    sections += html("<section id='{}'><h2>{}</h2>\n{}</section>\n", id, title, body);
  };
  add("findings", "Findings", finding_cards(report, folder));
  add("conformance", "Conformance failures", case_cards(report));
  add("matrix", "Oracles and settings", matrices(report));
  add("reasons", "Skipped and undecided", reasons(report));
  add("time", "Over time", charts(report));
  add("runs", "Runs", runs(report));

  constexpr std::string_view colours[] = {"good", "bad", "warn"};
  const Html gaps =
      report.gaps.empty() ? Html() : html("<aside class='warn'><b>Incomplete</b>{}</aside>", items(report.gaps));
  return html(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Ravel: {0}</title>
<style>{1}</style>
<header class='{2}'><p>Ravel report</p><h1>{0}</h1><p>{3}</p></header>
<nav>{4}</nav>
<main>
{5}{6}
{7}</main>
<footer>Made by Ravel {8}. Run the commands in this report's folder.</footer>
<script>{9}</script>
</html>
)",
              verdict(report), Html{page_style}, colours[static_cast<size_t>(report.standing())], totals(report), links,
              gaps, headline_boxes(report), sections, ravel_version(), Html{page_script})
      .markup;
}

} // namespace ravel::harness::report
