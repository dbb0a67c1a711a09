#include "harness/report/finding_text.h"

#include "harness/report/headlines.h"

#include <algorithm>

namespace ravel::harness::report {

std::string finding_name(const Finding& finding) {
  constexpr size_t max_name_bytes = 240;
  std::string name = clipped(finding.title.empty() ? finding.signature : finding.title, max_name_bytes);
  std::ranges::replace(name, '\n', ' ');
  return name;
}

std::vector<std::string> finding_marks(const Entry& entry) {
  const Finding& finding = entry.finding;
  std::vector<std::string> marks;
  for (const auto& [applies, mark] : {std::pair(finding.on_baseline == OnBaseline::Passes, "regressed"),
                                      {finding.shows_from_source(), "from source"},
                                      {finding.flaky, "flaky"},
                                      {!finding.fully_reduced, "not fully reduced"},
                                      {finding.on_baseline == OnBaseline::FailsAlike, "already there"},
                                      {entry.origin == Entry::Origin::Extra, "extra"}})
    if (applies)
      marks.emplace_back(mark);
  return marks;
}

std::vector<std::string> finding_figures(const Entry& entry) {
  const Finding& finding = entry.finding;
  std::vector<std::string> figures{std::string(name(finding.outcome.kind)), finding.selection.choice.name};
  if (entry.hits > 0)
    figures.push_back(counted(entry.hits, "hit"));
  if (finding.blocks > 0)
    figures.push_back(counted(finding.blocks, "block"));
  return figures;
}

} // namespace ravel::harness::report
