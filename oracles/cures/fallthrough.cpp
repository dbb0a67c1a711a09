#include "ir/dominators.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

#include <algorithm>

namespace ravel::cures {
namespace {

/// Whether the statements of a case, outside any construct within it, end in anything but a plain branch or a return.
bool ends_unclearly(const ir::Function& function, const ir::Dominators& dominators, ir::BlockId start) {
  for (ir::BlockId at = start;;) {
    const ir::Block& block = function.blocks[at];
    if (!block.merge && block.terminator.kind != ir::TerminatorKind::Br)
      return block.terminator.kind != ir::TerminatorKind::Return;
    const ir::BlockId next = block.merge.value_or(block.terminator.edges[0].target);
    if (!dominators.dominates(start, next) || dominators.dominates(next, at))
      return false;
    at = next;
  }
}

bool has_fallthrough(const ir::Function& function) {
  const ir::Dominators dominators(ir::structural_graph(function));
  return std::ranges::any_of(dominators.preorder(), [&](ir::BlockId header) {
    const ir::Terminator& end = function.blocks[header].terminator;
    const auto falls = [&](const ir::Edge& edge) {
      return falls_through_to(function, dominators, header, edge.target).has_value();
    };
    // A fallthrough to or from the default is left to the cure `default-among-cases`.
    const auto of_default = [&](const ir::Edge& edge) {
      return falls_through_to(function, dominators, header, edge.target) == end.edges[0].target;
    };
    return end.kind == ir::TerminatorKind::Switch && std::ranges::any_of(end.edges, falls) && !falls(end.edges[0]) &&
           std::ranges::none_of(end.edges, of_default);
  });
}

bool rewrite(const ir::Launch& launch, ir::Function& function) {
  const bool restructured = has_fallthrough(function) && restructure(function);
  const ir::Dominators dominators(ir::structural_graph(function));
  std::set<std::pair<ir::BlockId, ir::BlockId>> unclear;
  for (const ir::BlockId header : dominators.preorder())
    if (const ir::Block& block = function.blocks[header]; block.terminator.kind == ir::TerminatorKind::Switch)
      for (const ir::Edge& edge : block.terminator.edges)
        if (edge.target != block.merge && dominators.immediate(edge.target) == header &&
            !falls_through_to(function, dominators, header, edge.target) &&
            ends_unclearly(function, dominators, edge.target))
          unclear.emplace(header, edge.target);
  for (const auto& [header, start] : unclear) {
    const ir::BlockId wrapper = add_block_before(function, header, start);
    const ir::BlockId end = function.blocks.add({});
    ir::Edge out = Cursor{launch, function, end}.edge_with_zeros(*function.blocks[header].merge);
    function.blocks[end].terminator = ir::Terminator::br(std::move(out));
    const ir::ValueId never = Cursor{launch, function, wrapper}.never();
    ir::Block& block = function.blocks[wrapper];
    block.terminator = ir::Terminator::cond_br(never, {end}, block.terminator.edges[0]);
    block.merge = end;
  }
  return restructured || !unclear.empty();
}

} // namespace

/// naga sends a fallthrough to the wrong case once two labels have shared a block. It also assumes a fallthrough
/// wherever a case's last statement is not a plain jump. This restructures a function that has a real fallthrough, and
/// wraps each case that ends unclearly in a selection with a break after it.
oracles::Cure fallthrough() { return before_spirv("fallthrough", rewrite); }

} // namespace ravel::cures
