#include "ir/graph.h"

#include <algorithm>
#include <numeric>

namespace ravel::ir {
namespace {

std::vector<Graph::Arc> edges_of(const Function& function, bool with_declarations) {
  std::vector<Graph::Arc> arcs;
  arcs.reserve(2 * function.blocks.size());
  for (BlockId id : function.blocks.ids()) {
    const Block& block = function.blocks[id];
    for (const Edge& edge : block.terminator.edges)
      arcs.push_back({id, edge.target});
    for (const auto& declared : {block.merge, block.continue_target})
      if (with_declarations && declared)
        arcs.push_back({id, *declared});
  }
  return arcs;
}

DepthFirst empty_search(const Graph& graph) {
  DepthFirst search;
  search.preorder.reserve(graph.size());
  search.postorder.reserve(graph.size());
  search.parent.resize(graph.size());
  search.reached.resize(graph.size());
  return search;
}

/// Adds what `root` reaches and the search has not yet seen.
void extend(DepthFirst& search, const Graph& graph, BlockId root) {
  std::vector<std::pair<BlockId, uint32_t>> stack;
  const auto visit = [&](BlockId block, BlockId parent) {
    if (search.reached[block])
      return;
    search.reached[block] = true;
    search.parent[block] = parent;
    search.preorder.push_back(block);
    stack.emplace_back(block, 0);
  };
  visit(root, root);
  while (!stack.empty()) {
    const BlockId block = stack.back().first;
    if (const uint32_t next = stack.back().second++; next < graph.successors(block).size()) {
      visit(graph.successors(block)[next], block);
    } else {
      search.postorder.push_back(block);
      stack.pop_back();
    }
  }
}

} // namespace

Graph::Neighbours::Neighbours(size_t size, std::span<const Arc> arcs, BlockId Arc::* key, BlockId Arc::* neighbour)
    : starts(size + 1), blocks(arcs.size()) {
  for (const Arc& arc : arcs)
    ++starts[index(arc.*key)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (size_t n = arcs.size(); n-- > 0;)
    blocks[--starts[index(arcs[n].*key)]] = arcs[n].*neighbour;
}

Graph::Graph(size_t size, std::span<const Arc> arcs)
    : successors_(size, arcs, &Arc::from, &Arc::to), predecessors_(size, arcs, &Arc::to, &Arc::from) {}

Graph Graph::reversed() const {
  Graph graph = *this;
  std::swap(graph.successors_, graph.predecessors_);
  return graph;
}

Graph control_flow_graph(const Function& function) { return {function.blocks.size(), edges_of(function, false)}; }

Graph structural_graph(const Function& function) { return {function.blocks.size(), edges_of(function, true)}; }

DepthFirst depth_first(const Graph& graph, BlockId root) {
  DepthFirst search = empty_search(graph);
  extend(search, graph, root);
  return search;
}

std::vector<BlockId> reverse_postorder(const Graph& graph, BlockId root) {
  std::vector<BlockId> order = depth_first(graph, root).postorder;
  std::ranges::reverse(order);
  return order;
}

// Kosaraju's algorithm: in reverse postorder, each block not yet taken gathers those that reach it.
std::vector<std::vector<BlockId>> strong_components(const Graph& graph) {
  DepthFirst search = empty_search(graph);
  for (BlockId block : graph.blocks())
    extend(search, graph, block);
  std::ranges::reverse(search.postorder);

  std::vector<std::vector<BlockId>> components;
  IndexVector<BlockId, bool> taken(graph.size());
  for (BlockId root : search.postorder) {
    if (taken[root])
      continue;
    taken[root] = true;
    std::vector<BlockId>& component = components.emplace_back(1, root);
    for (size_t n = 0; n < component.size(); ++n)
      for (BlockId predecessor : graph.predecessors(component[n]))
        if (!taken[predecessor]) {
          taken[predecessor] = true;
          component.push_back(predecessor);
        }
  }
  return components;
}

} // namespace ravel::ir
