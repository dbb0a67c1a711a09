#include "ir/cycles.h"

#include <algorithm>

namespace ravel::ir {

Cycles::Cycles(const Graph& graph, uint32_t max_depth) : innermost_(graph.size()) {
  const DepthFirst search = depth_first(graph);
  IndexVector<BlockId, bool> is_entry(graph.size());
  IndexVector<BlockId, BlockId> local(graph.size());

  const auto add_cycle = [&](std::vector<BlockId> blocks, std::optional<CycleId> parent) {
    std::ranges::sort(blocks);
    const CycleId id = cycles_.add({{}, std::move(blocks), parent, parent ? cycles_[*parent].depth + 1 : 1});
    Cycle& cycle = cycles_[id];
    for (BlockId block : cycle.blocks)
      innermost_[block] = id;
    const auto outside = [&](BlockId block) { return search.reached[block] && innermost_[block] != id; };
    for (BlockId block : cycle.blocks)
      if (block == entry_block || std::ranges::any_of(graph.predecessors(block), outside)) {
        is_entry[block] = true;
        cycle.entries.push_back(block);
      }
  };

  const auto add_children = [&](const std::vector<BlockId>& region, std::optional<CycleId> parent) {
    for (size_t n = 0; n < region.size(); ++n)
      local[region[n]] = id_at<BlockId>(n);
    std::vector<Graph::Arc> arcs;
    for (BlockId block : region)
      for (BlockId successor : graph.successors(block))
        if (innermost_[successor] == parent && !is_entry[successor])
          arcs.push_back({local[block], local[successor]});
    const Graph inner(region.size(), arcs);
    for (std::vector<BlockId>& component : strong_components(inner)) {
      if (component.size() == 1 && std::ranges::count(inner.successors(component[0]), component[0]) == 0)
        continue;
      for (BlockId& block : component)
        block = region[index(block)];
      add_cycle(std::move(component), parent);
    }
  };

  add_children(search.preorder, std::nullopt);
  for (size_t n = 0; n < cycles_.size() && cycles_[id_at<CycleId>(n)].depth < max_depth; ++n) {
    const std::vector<BlockId> region = cycles_[id_at<CycleId>(n)].blocks; // This is a copy, since `cycles_` grows.
    add_children(region, id_at<CycleId>(n));
  }
}

bool Cycles::contains(CycleId cycle, BlockId block) const {
  return std::ranges::binary_search(cycles_[cycle].blocks, block);
}

bool Cycles::reducible() const { return std::ranges::none_of(cycles_, &Cycle::irreducible); }

} // namespace ravel::ir
