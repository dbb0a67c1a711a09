// Folds a branch to the one way that the failing lane went, or drops the switch cases that no lane took.
#include "reducers/editing.h"

#include <algorithm>

namespace ravel::reducers {

using namespace ir;

Edits fold_branches(const Case& subject, const Profile& profile) {
  Edits edits;
  for (const Site site : all_blocks(subject)) {
    const auto counts = profile.edges(site.function, site.block);
    if (counts.size() < 2)
      continue;
    const auto taken = [](const Profile::EdgeCounts& edge) { return edge.failing_lane > 0; };
    const auto weight = [](const Profile::EdgeCounts& edge) { return std::pair(edge.failing_lane, edge.all_lanes); };
    if (std::ranges::count_if(counts, taken) <= 1) {
      const size_t edge = std::ranges::max_element(counts, {}, weight) - counts.begin();
      edits.emplace_back([=](Case& edited) { keep_only_edge(site.block_in(edited), edge); });
    } else if (counts.size() > 2) {
      edits.emplace_back([=](Case& edited) {
        Terminator& end = site.block_in(edited).terminator;
        for (size_t edge = counts.size() - 1; edge > 0; --edge)
          if (counts[edge].all_lanes == 0) {
            erase_at(end.edges, edge);
            erase_at(end.case_values, edge - 1);
          }
      });
    }
  }
  return edits;
}

} // namespace ravel::reducers
