#include "fuzzers/generators/routes.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;

std::vector<BlockId> returns_of(const ir::Function& function) {
  std::vector<BlockId> returns;
  for (BlockId block : function.blocks.ids())
    if (function.blocks[block].terminator.kind == ir::TerminatorKind::Return)
      returns.push_back(block);
  return returns;
}

} // namespace

IndexVector<BlockId, bool> returning_blocks(const ir::Function& function, const ir::Graph& graph) {
  IndexVector<BlockId, bool> can_return(graph.size(), false);
  for (std::vector<BlockId> work = returns_of(function); !work.empty();) {
    const BlockId block = work.back();
    work.pop_back();
    if (can_return[block])
      continue;
    can_return[block] = true;
    work.insert(work.end(), graph.predecessors(block).begin(), graph.predecessors(block).end());
  }
  return can_return;
}

Routes::Routes(const ir::ShapeAnalysis& analysis, Choices& choices)
    : can_return(returning_blocks(analysis.function, analysis.graph)), way_out(analysis.graph.size()),
      ahead(analysis.graph.size(), 0) {
  const ir::Graph& graph = analysis.graph;
  IndexVector<BlockId, uint32_t> unranked_successors(graph.size(), 0);
  for (BlockId block : graph.blocks())
    for (BlockId target : graph.successors(block))
      unranked_successors[block] += can_return[target] ? 1 : 0;

  std::vector<BlockId> ready = returns_of(analysis.function);
  // Edges to ranked blocks, from blocks that still wait: first those that leave a cycle, then those within one.
  std::array<std::vector<ir::Graph::Arc>, 2> candidates;
  while (!ready.empty() || !candidates[0].empty() || !candidates[1].empty()) {
    if (ready.empty()) {
      auto& arcs = candidates[candidates[0].empty() ? 1 : 0];
      // The latest candidates belong to the cycle that holds the ranking up.
      std::swap(arcs[arcs.size() - 1 - choices.below(std::min<size_t>(arcs.size(), 3))], arcs.back());
      const auto [from, to] = arcs.back();
      arcs.pop_back();
      if (ahead[from] != 0)
        continue;
      const auto targets = graph.successors(from);
      way_out[from] = static_cast<uint32_t>(std::ranges::find(targets, to) - targets.begin());
      ready.push_back(from);
    }
    const BlockId block = ready.back();
    ready.pop_back();
    uint32_t longest = 0;
    for (BlockId target : graph.successors(block))
      longest = std::max(longest, ahead[target]);
    ahead[block] = longest + 1;
    for (BlockId from : graph.predecessors(block)) {
      if (ahead[from] != 0)
        continue;
      if (--unranked_successors[from] == 0)
        ready.push_back(from);
      else if (const auto cycle = analysis.cycles.innermost(from))
        candidates[analysis.cycles.contains(*cycle, block) ? 1 : 0].push_back({from, block});
    }
  }
}

} // namespace ravel::fuzzers
