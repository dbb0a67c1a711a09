#pragma once

#include "harness/report/html.h"
#include "harness/report/report.h"

namespace ravel::harness::report {

/// The HTML ids of the cards.
std::string finding_anchor(std::string_view id);
std::string case_anchor(std::string_view name);

/// The findings' cards, shared out between the pages.
struct Cards {
  /// The cards of each page, starting with those of `index.html`.
  std::vector<Html> pages;
  /// By id, the page that has each finding's card.
  std::map<std::string, size_t> page_of;

  /// The link from `index.html` to a finding's card.
  std::string link(const std::string& id) const;
};

/// Makes the cards and shares them out. `index.html` gets the most pressing cards, as far as it stays quick to open,
/// and none of a known cause.
Cards finding_cards(const Report& report, const Path& folder);
/// The path, within the report, of a page other than the first.
Path further_page(size_t number);

// Each of the following functions gives the body of a section, which is empty if there is nothing to show.

/// The report's gaps, and a box for each concern.
Html attention(const Report& report, const Cards& cards);
/// The cards of `index.html`, and a line for each other finding that is no known cause.
Html finding_list(const Report& report, const Cards& cards);
/// A card for each conformance case that fails, or passes unexpectedly: either those with only known failures, or the
/// others.
Html case_cards(const Report& report, const Cards& cards, bool known);
Html known_table(const Report& report, const Cards& cards);
Html time_chart(const Report& report);
Html matrices(const Report& report);
Html reasons(const Report& report);
Html charts(const Report& report, const Cards& cards);

/// Whether `case_cards` shows the test.
bool has_card(const conformance::TestResult& test);

// The remaining functions make the parts of both findings' and cases' cards.

Html chip(std::string_view colour, std::string_view text);
/// A block of text, to which the page's script adds a button that copies it.
Html copyable(std::string_view text);
/// The message and the detail. Two traces are set one above the other with their first difference marked.
Html what_went_wrong(const oracles::Outcome& outcome, size_t detail_bytes);

} // namespace ravel::harness::report
