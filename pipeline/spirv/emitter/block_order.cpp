#include "pipeline/spirv/emitter/block_order.h"

#include "ir/dominators.h"
#include "pipeline/spirv/validator/validate.h"

namespace ravel::spirv::emitter {

using ir::BlockId;

std::vector<BlockId> block_order(const ir::Function& function, bool case_order) {
  std::vector<BlockId> wanted = case_order ? std::vector<BlockId>{} : structured_order(function);
  for (const BlockId block : function.blocks.ids())
    wanted.push_back(block);

  const ir::Dominators by_edges(ir::control_flow_graph(function));
  const ir::Dominators by_structure(ir::structural_graph(function));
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
