#include "harness/report/headlines.h"
#include "harness/report/page_parts.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness::report {
namespace {

constexpr size_t max_message_bytes = 2 << 10;

Html trace_row(std::string_view title, const ir::Trace& entries, size_t first_difference) {
  Html row;
  for (size_t n = 0; n < entries.size(); ++n)
    row += n == first_difference ? html("<mark>{}</mark> ", to_string(entries[n]))
                                 : html("<span>{}</span> ", to_string(entries[n]));
  if (first_difference == entries.size())
    row += html("<mark>(the end)</mark>");
  return html("<dt>{}</dt><dd>{}</dd>", title, row);
}

} // namespace

Html chip(std::string_view colour, std::string_view text) {
  return html("<span class='chip {}'>{}</span> ", colour, text);
}

Html copyable(std::string_view text) { return html("<div class='copy'><pre>\n{}</pre></div>", text); }

Html what_went_wrong(const oracles::Outcome& outcome, size_t detail_bytes) {
  Html body = html("<p class='message'>{}</p>", clipped(outcome.message, max_message_bytes));
  if (const auto& traces = outcome.facts.traces) {
    const size_t differs = std::ranges::mismatch(traces->expected, traces->actual).in1 - traces->expected.begin();
    body += html("<dl class='traces'>{}{}</dl>", trace_row("Expected", traces->expected, differs),
                 trace_row("Actual", traces->actual, differs));
  }
  if (!trim(outcome.detail).empty())
    body += html("<pre>\n{}</pre>", clipped(outcome.detail, detail_bytes));
  return body;
}

} // namespace ravel::harness::report
