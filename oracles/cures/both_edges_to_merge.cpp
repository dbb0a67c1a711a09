#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  bool changed = false;
  for (const ir::BlockId id : function.blocks.ids())
    if (const ir::Block& block = function.blocks[id];
        block.terminator.kind == ir::TerminatorKind::CondBr && !block.continue_target &&
        block.terminator.edges[0].target == block.merge && block.terminator.edges[1].target == block.merge) {
      ir::split_edge(function, id, 0);
      changed = true;
    }
  return changed;
}

} // namespace

/// SPIRV-Cross drops a selection's merge block if both edges of the header lead there. This puts a block on one of
/// them.
oracles::Cure both_edges_to_merge() { return before_spirv("both-edges-to-merge", rewrite); }

} // namespace ravel::cures
