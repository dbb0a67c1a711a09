#include "harness/report/page.h"

#include "harness/report/headlines.h"
#include "harness/report/page_parts.h"
#include "support/text.h"

namespace ravel::harness::report {
namespace {

#include "page_assets.inc"

Html items(std::span<const std::string> lines) {
  Html list;
  for (const std::string& line : lines)
    list += html("<li>{}</li>", line);
  return html("<ul>{}</ul>", list);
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
  if (!report.compared)
    parts.emplace_back("no baseline");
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
    add("Known issues that show only on the build named with --against", report.campaign->fixed_known_issues);
    add("The campaign's configuration", report.campaign->configuration);
  }
  return body;
}

std::string document(std::string_view title, std::string_view colour, std::string_view subtitle, const Html& links,
                     const Html& body) {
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
{5}</main>
<footer>Made by Ravel {6}. Run the commands in this report's folder.</footer>
<script>{7}</script>
</html>
)",
              title, Html{page_style}, colour, subtitle, links, body, ravel_version(), Html{page_script})
      .markup;
}

std::string first_page(const Report& report, const Cards& cards) {
  Html links;
  Html body = attention(report, cards);
  const auto add = [&](std::string_view id, std::string_view title, const Html& section) {
    if (section.empty())
      return;
    links += html("<a href='#{}'>{}</a>", id, title);
    body += html("<section id='{}'><h2>{}</h2>\n{}</section>\n", id, title, section);
  };
  add("findings", "Findings", finding_list(report, cards));
  add("conformance", "Conformance failures", case_cards(report, cards, false));
  add("known", "Known causes", known_table(report, cards));
  add("spent", "Where the time went", time_chart(report));
  add("matrix", "Oracles and settings", matrices(report));
  add("reasons", "Skipped and undecided", reasons(report));
  add("time", "Over time", charts(report, cards));
  add("runs", "Runs", runs(report));
  constexpr std::string_view colours[] = {"good", "bad", "warn"};
  return document(verdict(report), colours[static_cast<size_t>(report.standing())], totals(report), links, body);
}

std::string page_of_cards(const Report& report, const Cards& cards, size_t number) {
  Html links = html("<a href='../index.html'>The report</a>");
  if (number > 1)
    links += html("<a href='../{}'>Previous</a>", further_page(number - 1).string());
  if (number + 1 < cards.pages.size())
    links += html("<a href='../{}'>Next</a>", further_page(number + 1).string());
  return document(fmt::format("More findings, {} of {}", number, cards.pages.size() - 1), "", totals(report), links,
                  html("<h2>Findings</h2><div class='cards'>{}</div>\n", cards.pages[number]));
}

} // namespace

std::string finding_anchor(std::string_view id) { return "finding-" + percent_encode(id); }
std::string case_anchor(std::string_view name) { return "case-" + percent_encode(name); }

std::map<Path, std::string> pages(const Report& report, const Path& folder) {
  const Cards cards = finding_cards(report, folder);
  std::map<Path, std::string> files{{"index.html", first_page(report, cards)}};
  for (size_t number = 1; number < cards.pages.size(); ++number)
    files[further_page(number)] = page_of_cards(report, cards, number);
  return files;
}

} // namespace ravel::harness::report
