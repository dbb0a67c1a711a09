#include "ir/dominators.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& launch, ir::Function& function) {
  const ir::Dominators dominators(ir::structural_graph(function));
  bool changed = false;
  for (const ir::BlockId header : dominators.preorder()) {
    const ir::Block& block = function.blocks[header];
    const std::optional<ir::BlockId> loop = loop_round(function, dominators, header);
    const auto is_default = [&](const ir::Edge& edge) { return edge == block.terminator.edges[0]; };
    if (block.terminator.kind != ir::TerminatorKind::Switch || !block.merge || !loop ||
        !std::ranges::all_of(block.terminator.edges, is_default))
      continue;
    const auto continues = [&](ir::BlockId from) {
      return std::ranges::count(function.blocks[from].terminator.edges, function.blocks[*loop].continue_target,
                                &ir::Edge::target) != 0;
    };
    if (std::ranges::none_of(blocks_within(function, dominators, header), continues))
      continue;
    const Cursor cursor{launch, function, header};
    const ir::ValueId never = cursor.add(ir::Op::ZExt, ir::Type::I32, {cursor.never()});
    function.blocks[header].terminator = {
        ir::TerminatorKind::Switch, {never}, {block.terminator.edges[0], cursor.edge_with_zeros(*block.merge)}, {1}};
    changed = true;
  }
  return changed;
}

} // namespace

/// SPIRV-Cross writes a switch with no cases as a loop that runs once, which then captures a `continue` that was meant
/// for the loop outside. This gives such a switch a case that no lane takes.
oracles::Cure switch_without_cases() { return before_spirv("switch-without-cases", rewrite); }

} // namespace ravel::cures
