#include "ir/dominators.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  // Declarations count as edges here, since a block that only a declaration leads to can also branch from one arm to
  // the other.
  const ir::Graph graph = ir::structural_graph(function);
  const ir::Dominators dominators(graph);
  for (const ir::BlockId block : dominators.preorder()) {
    const std::optional<ir::BlockId> above = dominators.immediate(block);
    if (!above)
      continue;
    const ir::Block& header = function.blocks[*above];
    const auto is_in_an_arm = [&](ir::BlockId from) {
      return from != above && dominators.reachable(from) && !dominators.dominates(block, from);
    };
    if (header.merge && header.terminator.kind == ir::TerminatorKind::CondBr && block != header.merge &&
        block != header.continue_target && std::ranges::any_of(graph.predecessors(block), is_in_an_arm))
      return restructure(function);
  }
  return false;
}

} // namespace

/// Compilers that take a selection for an `if` with an `else` go wrong when its arms meet before its merge block. This
/// restructures a function that has such a selection.
oracles::Cure crossed_arms() { return before_spirv("crossed-arms", rewrite); }

} // namespace ravel::cures
