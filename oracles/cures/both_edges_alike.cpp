#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& launch, ir::Function& function) {
  bool changed = false;
  for (const ir::BlockId id : function.blocks.ids()) {
    const ir::Terminator branch = function.blocks[id].terminator;
    const std::optional<ir::BlockId> merge = function.blocks[id].merge;
    if (branch.kind != ir::TerminatorKind::CondBr || branch.edges[0].target != branch.edges[1].target ||
        branch.edges[0].target == merge)
      continue;
    const Cursor cursor{launch, function, id};
    ir::Edge only = branch.edges[0];
    for (size_t n = 0; n < only.arguments.size(); ++n)
      only.arguments[n] = cursor.add(ir::Op::Select, function.type(only.arguments[n]),
                                     {branch.operands[0], only.arguments[n], branch.edges[1].arguments[n]});
    // A selection's header must keep a conditional branch, so it gets an edge to its merge block that no lane takes.
    function.blocks[id].terminator = merge
                                         ? ir::Terminator::cond_br(cursor.never(), cursor.edge_with_zeros(*merge), only)
                                         : ir::Terminator::br(only);
    changed = true;
  }
  return changed;
}

} // namespace

/// If both labels of a branch name one block, and that block returns or breaks, lavapipe 22 still goes on to the merge
/// block. This leaves such a branch with only one edge to its target.
oracles::Cure both_edges_alike() { return before_spirv("both-edges-alike", rewrite); }

} // namespace ravel::cures
