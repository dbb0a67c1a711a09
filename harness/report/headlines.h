#pragma once

#include "harness/report/report.h"

namespace ravel::harness::report {

/// The longest `detail` of a headline.
constexpr size_t max_detail_bytes = 240;

/// A finding, or a conformance case with all its configurations that changed alike.
struct Headline {
  /// The finding's id, or the case's name.
  std::string name;
  bool is_finding = false;
  std::string detail;
};

struct Headlines {
  std::string key;
  std::string title;
  std::vector<Headline> lines;
};

/// What broke, what is new, what was fixed, and what is no longer checked, in that order, as `report.json` has them.
std::array<Headlines, 4> headlines(const Report& report);

/// The report in one sentence.
std::string verdict(const Report& report);

/// A count with its noun, as in `1 finding` or `12,345 findings`.
std::string counted(uint64_t count, std::string_view noun);
std::string with_commas(uint64_t count);
/// At most `bytes` of the text, cut between characters, with an ellipsis if it was longer.
std::string clipped(std::string_view text, size_t bytes);

} // namespace ravel::harness::report
