#include "ir/dominators.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

#include <algorithm>
#include <ranges>

namespace ravel::cures {
namespace {

/// Sends the switch's breaks from the loop to a new merge block, which then leaves the loop or goes on as before.
void break_in_two_steps(const ir::Launch& launch, ir::Function& function, ir::BlockId header, ir::BlockId exit,
                        std::span<const ir::BlockId> inside) {
  const ir::BlockId old_merge = *function.blocks[header].merge;
  const ir::BlockId merge = function.blocks.add({});
  std::array onward{ir::Edge{exit}, ir::Edge{old_merge}};
  const ir::ValueId leaves = ir::add_parameter(function, merge, ir::Type::I1);
  for (ir::Edge& edge : onward)
    for (const ir::Type type : types_of(function, function.blocks[edge.target].parameters))
      edge.arguments.push_back(ir::add_parameter(function, merge, type));
  function.blocks[merge].terminator = ir::Terminator::cond_br(leaves, onward[0], onward[1]);
  function.blocks[header].merge = merge;

  for (const ir::BlockId block : inside)
    for (ir::Edge& edge : function.blocks[block].terminator.edges) {
      if (edge.target != exit && edge.target != old_merge)
        continue;
      ir::Edge joined{merge, {ir::append_constant(function, block, ir::Type::I1, edge.target == exit ? 1 : 0)}};
      for (const ir::BlockId target : {exit, old_merge})
        std::ranges::copy(
            (edge.target == target ? edge : Cursor{launch, function, block}.edge_with_zeros(target)).arguments,
            std::back_inserter(joined.arguments));
      edge = std::move(joined);
    }
}

bool rewrite_innermost(const ir::Launch& launch, ir::Function& function) {
  const ir::Dominators dominators(ir::structural_graph(function));
  for (const ir::BlockId header : dominators.preorder() | std::views::reverse) {
    const std::optional<ir::BlockId> loop = loop_round(function, dominators, header);
    if (function.blocks[header].terminator.kind != ir::TerminatorKind::Switch || !loop)
      continue;
    const ir::BlockId exit = *function.blocks[*loop].merge;
    const std::vector<ir::BlockId> inside = blocks_within(function, dominators, header);
    const auto breaks = [&](ir::BlockId block) {
      return std::ranges::count(function.blocks[block].terminator.edges, exit, &ir::Edge::target) != 0;
    };
    if (std::ranges::any_of(inside, breaks)) {
      break_in_two_steps(launch, function, header, exit, inside);
      return true;
    }
  }
  return false;
}

bool rewrite(const ir::Launch& launch, ir::Function& function) {
  bool changed = false;
  while (rewrite_innermost(launch, function))
    changed = true;
  return changed;
}

} // namespace

/// naga turns a break from a loop into a break from the switch that it stands in. This leaves the switch first, and
/// then the loop.
oracles::Cure break_from_switch() { return before_spirv("break-from-switch", rewrite); }

} // namespace ravel::cures
