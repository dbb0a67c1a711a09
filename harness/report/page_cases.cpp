#include "harness/report/headlines.h"
#include "harness/report/page_parts.h"

#include <algorithm>

namespace ravel::harness::report {
namespace {

using conformance::Status;
using conformance::TestResult;

constexpr size_t max_message_bytes = 2 << 10;
constexpr size_t max_test_details = 1000;

Html status_chip(Status status) {
  std::string word(name(status));
  std::ranges::replace(word, '-', ' ');
  return chip(status == Status::KnownFailure ? "" : status == Status::UnexpectedPass ? "good" : "bad", word);
}

Html test_row(const TestResult& test, const Report& report, const Cards& cards, bool in_detail) {
  Html row = html("<p>{}{}<code>{}</code> {}", status_chip(test.status), test.flaky ? chip("", "flaky") : Html(),
                  test.configuration, test.known_issue);
  if (cards.page_of.contains(test.finding))
    row += html(" <a href='{}'>{}</a>", cards.link(test.finding), test.finding);
  row += html("</p>");
  if (in_detail && test.status != Status::UnexpectedPass)
    row += what_went_wrong(test.outcome, max_message_bytes);
  if (in_detail)
    row += copyable(replay_command(*report.conformance, test));
  return html("<div class='test'>{}</div>", row);
}

/// A test's rank among the cards, which is lower for what is more pressing.
int urgency(const TestResult* test) {
  return test->status == Status::KnownFailure ? 2 : test->status == Status::UnexpectedPass ? 1 : 0;
}

} // namespace

bool has_card(const TestResult& test) {
  return test.status != Status::Pass && test.status != Status::Skipped && test.status != Status::Undecided;
}

Html case_cards(const Report& report, const Cards& cards, bool known) {
  if (!report.conformance)
    return {};
  std::map<std::string, std::vector<const TestResult*>> by_case;
  for (const TestResult& test : report.conformance->tests)
    if (has_card(test))
      by_case[test.case_name].push_back(&test);
  std::vector<std::vector<const TestResult*>> cases;
  cases.reserve(by_case.size());
  for (auto& [name, tests] : by_case)
    std::ranges::stable_sort(cases.emplace_back(std::move(tests)), {}, urgency);
  std::ranges::stable_sort(cases, {}, [](const auto& tests) { return urgency(tests[0]); });

  Html list;
  size_t tests_so_far = 0;
  for (const auto& tests : cases) {
    const TestResult& first = *tests[0];
    if ((first.status == Status::KnownFailure) != known)
      continue;
    Html rows;
    for (const TestResult* test : tests)
      rows += test_row(*test, report, cards, ++tests_so_far <= max_test_details);
    list +=
        html("<details class='card' id='{}'><summary>{}<b>{}</b><small>{} · {}</small></summary>\n{}</details>\n",
             case_anchor(first.case_name), status_chip(first.status), first.case_name,
             counted(tests.size(), "configuration"),
             first.known_issue.empty() ? clipped(first.outcome.message, max_message_bytes) : first.known_issue, rows);
  }
  if (tests_so_far > max_test_details)
    list += html("<p class='dim'>The first {} tests are shown in detail. conformance.json has them all.</p>",
                 with_commas(max_test_details));
  return list.empty() ? list : html("<div class='cards'>{}</div>", list);
}

} // namespace ravel::harness::report
