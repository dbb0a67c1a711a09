#include "harness/report/attention.h"
#include "harness/report/finding_text.h"
#include "harness/report/page_parts.h"
#include "support/text.h"

#include <set>

namespace ravel::harness::report {
namespace {

/// The lines of a list after this many are folded away.
constexpr size_t max_open_lines = 5;

Html folded_list(std::span<const Html> items) {
  Html open;
  Html folded;
  for (size_t n = 0; n < items.size(); ++n)
    (n < max_open_lines ? open : folded) += html("<li>{}</li>", items[n]);
  if (!folded.empty())
    folded = html("<details><summary>{} more</summary><ul>{}</ul></details>",
                  with_commas(items.size() - max_open_lines), folded);
  return open.empty() ? open : html("<ul>{}</ul>{}", open, folded);
}

Html box(const Concern& concern, const Cards& cards, const std::set<std::string>& cases_with_cards) {
  std::vector<Html> lines;
  for (const Entry* entry : std::span(concern.findings).first(std::min(concern.findings.size(), max_open_lines)))
    lines.push_back(
        html("<a href='{}'><b>{}</b></a> <span>{}</span>", cards.link(entry->finding.id), finding_name(entry->finding),
             entry->fails() ? join(finding_figures(*entry), " · ") : clipped(entry->note, max_detail_bytes)));
  Html body = folded_list(lines);
  // The rest get only a link to the list of findings, which names each of them.
  if (concern.findings.size() > max_open_lines)
    body += html("<p><a href='#findings' data-filter='{}'>{}</a></p>",
                 concern.key == "already" ? "already there" : concern.findings[0]->status(),
                 counted(concern.findings.size() - max_open_lines, "more finding"));
  lines.clear();
  for (const Headline& line : concern.cases) {
    Html name = html("<b>{}</b>", line.name);
    if (cases_with_cards.contains(line.name))
      name = html("<a href='#{}'>{}</a>", case_anchor(line.name), name);
    lines.push_back(html("{} <span>{}</span>", name, line.detail));
  }
  body += folded_list(lines);
  return html("<section class='box {}'><h2>{} <em>{}</em></h2>{}</section>\n", concern.key, concern.title,
              with_commas(concern.size()), body);
}

} // namespace

Html attention(const Report& report, const Cards& cards) {
  std::vector<Html> gaps;
  gaps.reserve(report.gaps.size());
  for (const std::string& gap : report.gaps)
    gaps.push_back(html("{}", gap));
  Html body;
  if (!gaps.empty())
    body = html("<aside class='warn'><b>Why the results are incomplete</b>{}</aside>", folded_list(gaps));

  std::set<std::string> cases_with_cards;
  if (report.conformance)
    for (const conformance::TestResult& test : report.conformance->tests)
      if (has_card(test))
        cases_with_cards.insert(test.case_name);
  Html boxes;
  for (const Concern& concern : concerns(report))
    boxes += box(concern, cards, cases_with_cards);
  if (!boxes.empty())
    body += html("<div class='boxes'>{}</div>", boxes);
  return body;
}

} // namespace ravel::harness::report
