#include "ir/dominators.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"
#include "pipeline/spirv/validator/validate.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  const ir::Dominators dominators(ir::structural_graph(function));
  for (const ir::BlockId latch : dominators.preorder()) {
    const std::vector<ir::Edge>& edges = function.blocks[latch].terminator.edges;
    const auto stands_after_merge = [&](const ir::Edge& edge) {
      const ir::Block& header = function.blocks[edge.target];
      return header.continue_target && dominators.dominates(edge.target, latch) && *header.merge < latch;
    };
    if (edges.size() == 2 && std::ranges::any_of(edges, stands_after_merge)) {
      ir::reorder_blocks(function, spirv::structured_order(function));
      return true;
    }
  }
  return false;
}

} // namespace

/// naga recognises a conditional back edge only if the loop's merge block has not come before it in the module. This
/// puts the blocks of such a function in the order of their constructs.
oracles::Cure merge_before_latch() { return before_spirv("merge-before-latch", rewrite); }

} // namespace ravel::cures
