#pragma once

#include "harness/report/html.h"
#include "harness/report/report.h"

namespace ravel::harness::report {

/// The ids of the cards.
std::string finding_anchor(std::string_view id);
std::string case_anchor(std::string_view name);

// Each is the body of a section, and is empty if there is nothing to show.

Html finding_cards(const Report& report, const Path& folder);
/// A card for each conformance case that fails, or passes unexpectedly.
Html case_cards(const Report& report);
Html matrices(const Report& report);
Html reasons(const Report& report);
Html charts(const Report& report);

/// Whether `case_cards` shows the test.
bool has_card(const conformance::TestResult& test);

} // namespace ravel::harness::report
