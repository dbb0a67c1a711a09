#include "pipeline/spirv/emitter/block_order.h"

#include "ir/dominators.h"

namespace ravel::spirv::emitter {
namespace {

using ir::BlockId;

/// Its reverse postorder is the usual order, since what a search visits first comes last.
ir::Graph declarations_first(const ir::Function& function) {
  std::vector<ir::Graph::Arc> arcs;
  for (const BlockId id : function.blocks.ids()) {
    const ir::Block& block = function.blocks[id];
    for (const auto declared : {block.merge, block.continue_target})
      if (declared)
        arcs.push_back({id, *declared});
    for (size_t n = block.terminator.edges.size(); n-- > 0;)
      arcs.push_back({id, block.terminator.edges[n].target});
  }
  return {function.blocks.size(), arcs};
}

} // namespace

std::vector<BlockId> block_order(const ir::Function& function, bool case_order) {
  const ir::Graph structural = declarations_first(function);
  std::vector<BlockId> wanted = case_order ? std::vector<BlockId>{} : ir::reverse_postorder(structural);
  for (const BlockId block : function.blocks.ids())
    wanted.push_back(block);

  const ir::Dominators by_edges(ir::control_flow_graph(function));
  const ir::Dominators by_structure(structural);
  IndexVector<BlockId, bool> placed(function.blocks.size());
  std::vector<BlockId> order;
  std::vector<BlockId> chain;
  for (const BlockId block : wanted) {
    chain.clear();
    for (std::optional<BlockId> next = block; next && !placed[*next];
         next = (by_edges.reachable(*next) ? by_edges : by_structure).immediate(*next)) {
      placed[*next] = true;
      chain.push_back(*next);
    }
    order.insert(order.end(), chain.rbegin(), chain.rend());
  }
  return order;
}

} // namespace ravel::spirv::emitter
