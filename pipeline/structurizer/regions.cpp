#include "pipeline/structurizer/regions.h"

#include <algorithm>

namespace ravel::structurizer {

using ir::CycleId;

Regions::Regions(const ir::Graph& flow, const ir::Cycles& cycles)
    : flow_(flow), cycles_(cycles), is_entry_(flow.size()), jumps_further_(cycles.all().size()),
      left_from_within_(cycles.all().size()), graph_(flow.size() + (2 * cycles.all().size()), cut_open()),
      dominators_(graph_), flows_on_(graph_.size()) {
  find_flows();
}

std::optional<CycleId> Regions::cycle_of(Node node) const {
  if (index(node) < flow_.size())
    return std::nullopt;
  return id_at<CycleId>((index(node) - flow_.size()) / 2);
}

bool Regions::lands_in(std::optional<CycleId> cycle, BlockId to) const {
  const auto home = cycles_.innermost(to);
  return (is_entry_[to] ? cycles_[*home].parent : home) == cycle;
}

Jump Regions::jump(BlockId from, BlockId to) const {
  const auto cycle = cycles_.innermost(from);
  if (lands_in(cycle, to))
    return Jump::Forward;
  return cycles_.innermost(to) == cycle ? Jump::Continue : Jump::Break;
}

std::vector<ir::Graph::Arc> Regions::cut_open() {
  std::vector<ir::Graph::Arc> arcs;
  for (const CycleId cycle : cycles_.all().ids())
    for (const BlockId entry : cycles_[cycle].entries) {
      is_entry_[entry] = true;
      arcs.push_back({body_node(cycle), entry});
    }
  for (const CycleId cycle : cycles_.all().ids())
    arcs.push_back({cycle_node(cycle), body_node(cycle)});

  for (const BlockId from : flow_.blocks())
    for (const BlockId to : flow_.successors(from)) {
      const Jump kind = jump(from, to);
      if (kind == Jump::Forward)
        arcs.push_back({from, arrival(to)});
      if (kind != Jump::Break)
        continue;
      for (CycleId left = *cycles_.innermost(from);;) {
        const auto outer = cycles_[left].parent;
        if (lands_in(outer, to)) {
          arcs.push_back({cycle_node(left), arrival(to)});
          break;
        }
        jumps_further_[left] = true;
        if (cycles_.innermost(to) == outer)
          break;
        left = *outer;
        left_from_within_[left] = true;
      }
    }
  return arcs;
}

void Regions::find_flows() {
  // An arc leads to a child of some dominator of its source. It leaves a subtree if that dominator is above it.
  const auto preorder = dominators_.preorder();
  IndexVector<Node, uint32_t> depth(graph_.size(), 1);
  for (const Node node : preorder.subspan(1))
    depth[node] = depth[*dominators_.immediate(node)] + 1;

  IndexVector<Node, uint32_t> highest = depth;
  for (size_t position = preorder.size(); position-- > 1;) {
    const Node node = preorder[position];
    for (const Node next : graph_.successors(node))
      highest[node] = std::min(highest[node], depth[next] - 1);
    if (const auto cycle = cycle_of(node)) {
      if (node == body_node(*cycle))
        continue;
      if (jumps_further_[*cycle])
        highest[node] = 0;
    }
    flows_on_[node] = highest[node] < depth[node];
    uint32_t& above = highest[*dominators_.immediate(node)];
    above = std::min(above, highest[node]);
  }
}

} // namespace ravel::structurizer
