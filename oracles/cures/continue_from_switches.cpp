#include "ir/dominators.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

/// The number of switches that enclose a block within its loop.
uint32_t switches_round(ir::BlockId block, ir::BlockId loop, const ir::Function& function,
                        const ir::Dominators& dominators) {
  uint32_t count = 0;
  for (std::optional at = block; at && at != loop; at = dominators.immediate(*at))
    if (const ir::Block& header = function.blocks[*at]; header.terminator.kind == ir::TerminatorKind::Switch &&
                                                        header.merge && !dominators.dominates(*header.merge, block))
      ++count;
  return count;
}

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  const ir::Graph edges = ir::control_flow_graph(function);
  const ir::Dominators dominators(ir::structural_graph(function));
  for (const ir::BlockId loop : dominators.preorder())
    if (const auto target = function.blocks[loop].continue_target)
      for (const ir::BlockId from : edges.predecessors(*target))
        if (dominators.dominates(loop, from) && switches_round(from, loop, function, dominators) >= 3)
          return restructure(function);
  return false;
}

} // namespace

/// lavapipe 26 leaves a loop at a continue from within three nested switches. This restructures a function that has
/// such a continue.
oracles::Cure continue_from_switches() { return before_spirv("continue-from-switches", rewrite); }

} // namespace ravel::cures
