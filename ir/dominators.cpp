#include "ir/dominators.h"

#include <algorithm>
#include <numeric>

namespace ravel::ir {
namespace {

/// The Semi-NCA algorithm (Georgiadis, 2005), on depth-first preorder numbers. Returns each one's immediate dominator.
std::vector<uint32_t> immediate_dominators(const Graph& graph, const DepthFirst& search) {
  const auto count = static_cast<uint32_t>(search.preorder.size());
  IndexVector<BlockId, uint32_t> number(graph.size());
  for (uint32_t n = 0; n < count; ++n)
    number[search.preorder[n]] = n;
  std::vector<uint32_t> dominator(count);
  for (uint32_t n = 0; n < count; ++n)
    dominator[n] = number[search.parent[search.preorder[n]]];

  // lowest[v] is the least semidominator on the tree path from v up to, but without, ancestor[v].
  std::vector<uint32_t> ancestor = dominator;
  std::vector<uint32_t> semi(count);
  std::iota(semi.begin(), semi.end(), 0); // NOLINT(modernize-use-ranges): not in GCC 12
  std::vector<uint32_t> lowest = semi;
  std::vector<uint32_t> path;
  for (uint32_t n = count - 1; n > 0; --n) {
    for (BlockId predecessor : graph.predecessors(search.preorder[n])) {
      if (!search.reached[predecessor])
        continue;
      for (uint32_t v = number[predecessor]; v > n && ancestor[v] > n; v = ancestor[v])
        path.push_back(v);
      for (; !path.empty(); path.pop_back()) {
        const uint32_t v = path.back();
        lowest[v] = std::min(lowest[v], lowest[ancestor[v]]);
        ancestor[v] = ancestor[ancestor[v]];
      }
      semi[n] = std::min(semi[n], lowest[number[predecessor]]);
    }
    lowest[n] = semi[n];
  }
  for (uint32_t n = 1; n < count; ++n)
    while (dominator[n] > semi[n])
      dominator[n] = dominator[dominator[n]];
  return dominator;
}

} // namespace

Dominators::Dominators(const Graph& graph, BlockId root) : nodes_(graph.size()) {
  const DepthFirst search = depth_first(graph, root);
  const std::vector<uint32_t> dominator = immediate_dominators(graph, search);
  for (size_t n = 1; n < dominator.size(); ++n)
    nodes_[search.preorder[n]].parent = search.preorder[dominator[n]];

  // A block finishes before its dominator does. Children are placed from the back, so that siblings stand in reverse
  // postorder; `position` is first the distance from the end of the parent's range.
  for (BlockId block : search.postorder) {
    Node& node = nodes_[block];
    ++node.size;
    if (node.parent)
      node.position = nodes_[*node.parent].size += node.size;
  }
  preorder_.resize(search.preorder.size());
  for (BlockId block : search.preorder) {
    Node& node = nodes_[block];
    if (node.parent)
      node.position = nodes_[*node.parent].position + nodes_[*node.parent].size - node.position;
    preorder_[node.position] = block;
  }
}

} // namespace ravel::ir
