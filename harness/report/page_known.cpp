#include "harness/report/headlines.h"
#include "harness/report/known_causes.h"
#include "harness/report/page_parts.h"
#include "support/text.h"

namespace ravel::harness::report {
namespace {

constexpr size_t max_summary_bytes = 1 << 10;

Html upstream(const std::string& text) {
  if (is_web_link(text))
    return html(" <a href='{}' rel='noreferrer'>{}</a>", text, text.substr(text.find("//") + 2));
  return html(" {}", clipped(text, max_summary_bytes));
}

/// A row of the table of known causes. The issue's id links to its first finding's card.
Html row(const KnownCause& cause, const Report& report, const Cards& cards) {
  Html name = html("<b>{}</b>", cause.id);
  Html others;
  for (const Entry* entry : cause.findings)
    if (entry == cause.findings[0])
      name = html("<a href='{}'>{}</a>", cards.link(entry->finding.id), name);
    else
      others += html(" · <a href='{}'>{}</a>", cards.link(entry->finding.id), entry->finding.id);
  Html counts;
  for (const auto& [was_run, count] :
       {std::pair(report.campaign.has_value(), cause.hits), {report.conformance.has_value(), cause.tests}})
    if (was_run)
      counts += html("<td>{}</td>", count == 0 ? "" : with_commas(count));
  return html("<tr><td>{} <span class='dim'>{}{}</span><div>{}{}</div></td>{}</tr>\n", name,
              join(std::vector(cause.oracles.begin(), cause.oracles.end()), ", "), others,
              clipped(cause.note.summary, max_summary_bytes), upstream(cause.note.upstream), counts);
}

} // namespace

Html known_table(const Report& report, const Cards& cards) {
  const std::vector<KnownCause> causes = known_causes(report);
  Html rows;
  uint64_t failures = 0;
  for (const KnownCause& cause : causes) {
    rows += row(cause, report, cards);
    failures += cause.hits + cause.tests;
  }
  Html cases = case_cards(report, cards, true);
  if (!cases.empty())
    cases = html("<details class='fold'><summary>The conformance cases with only known failures</summary>{}</details>",
                 cases);
  Html body;
  if (!causes.empty())
    body = html("<details class='fold'><summary>{}, with {}</summary><table class='figures'>"
                "<tr><th>Issue</th>{}{}</tr>\n{}</table>{}</details>",
                counted(causes.size(), "known cause"), counted(failures, "failure"),
                Html{report.campaign ? "<th>Hits</th>" : ""}, Html{report.conformance ? "<th>Tests</th>" : ""}, rows,
                cases);
  if (report.campaign && !report.campaign->dropped_known_issues.empty())
    body += html("<p class='dim'>{}</p>", dropped_issues(*report.campaign));
  return body;
}

} // namespace ravel::harness::report
