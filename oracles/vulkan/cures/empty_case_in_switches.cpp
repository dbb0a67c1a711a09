#include "oracles/cures/rewriting.h"
#include "oracles/vulkan/cures/cures.h"

#include <algorithm>

namespace ravel::cures {
namespace {

/// Whether a block stands in two switches of its loop, and a continue does too.
bool is_beside_continue(const ir::Function& function, const ir::Dominators& dominators, ir::BlockId block) {
  const std::optional<ir::BlockId> loop = loop_round(function, dominators, block);
  if (!loop)
    return false;
  std::vector<ir::BlockId> switches;
  for (auto at = dominators.immediate(block); at && at != loop; at = dominators.immediate(*at))
    if (const ir::Block& header = function.blocks[*at]; header.terminator.kind == ir::TerminatorKind::Switch &&
                                                        header.merge && !dominators.dominates(*header.merge, block))
      switches.push_back(*at);
  const auto continues = [&](ir::BlockId from) {
    return std::ranges::count(function.blocks[from].terminator.edges, *function.blocks[*loop].continue_target,
                              &ir::Edge::target) != 0;
  };
  return switches.size() >= 2 && std::ranges::any_of(blocks_within(function, dominators, switches[0]), continues);
}

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  const ir::Dominators dominators(ir::structural_graph(function));
  std::vector<std::pair<ir::BlockId, size_t>> empty_cases;
  for (const ir::BlockId id : dominators.preorder()) {
    const ir::Block& header = function.blocks[id];
    if (header.terminator.kind != ir::TerminatorKind::Switch || !is_beside_continue(function, dominators, id))
      continue;
    for (size_t edge = 0; edge < header.terminator.edges.size(); ++edge)
      if (header.terminator.edges[edge].target == header.merge)
        empty_cases.emplace_back(id, edge);
  }
  for (const auto& [header, edge] : empty_cases)
    ir::split_edge(function, header, edge);
  return !empty_cases.empty();
}

} // namespace

/// Mesa 26 wraps a case in a loop of one round if a switch within it branches straight to its merge block, and a
/// continue does not get out of two such loops. This gives each such branch a block of its own.
oracles::Cure empty_case_in_switches() { return before_spirv("empty-case-in-switches", rewrite); }

} // namespace ravel::cures
