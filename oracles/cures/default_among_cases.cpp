#include "ir/dominators.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

#include <algorithm>

namespace ravel::cures {
namespace {

/// Whether a case falls through to the default, or the default to a case.
bool default_falls_through(const ir::Function& function, const ir::Dominators& dominators, ir::BlockId header) {
  const ir::Block& block = function.blocks[header];
  const ir::BlockId otherwise = block.terminator.edges[0].target;
  return std::ranges::any_of(block.terminator.edges, [&](const ir::Edge& edge) {
    const std::optional<ir::BlockId> next = falls_through_to(function, dominators, header, edge.target);
    return next && (next == otherwise || edge.target == otherwise);
  });
}

/// Removes a label that leads to the default's block. The default's edge then selects that label's arguments when the
/// selector has the label's value.
void drop_label(const Cursor& cursor, size_t label) {
  ir::Terminator& end = cursor.function.blocks[cursor.block].terminator;
  const ir::ValueId value = ir::append_constant(cursor.function, cursor.block, ir::Type::I32, end.case_values[label]);
  const ir::ValueId chosen = cursor.add(ir::Op::Eq, ir::Type::I1, {end.operands[0], value});
  for (size_t n = 0; ir::ValueId& argument : end.edges[0].arguments)
    argument = cursor.add(ir::Op::Select, cursor.function.type(argument),
                          {chosen, end.edges[label + 1].arguments[n++], argument});
  end.edges.erase(end.edges.begin() + static_cast<ptrdiff_t>(label) + 1);
  end.case_values.erase(end.case_values.begin() + static_cast<ptrdiff_t>(label));
}

bool rewrite(const ir::Launch& launch, ir::Function& function) {
  const auto is_switch = [&](ir::BlockId id) {
    return function.blocks[id].terminator.kind == ir::TerminatorKind::Switch && function.blocks[id].merge;
  };
  const ir::Dominators dominators(ir::structural_graph(function));
  bool changed = std::ranges::any_of(dominators.preorder(),
                                     [&](ir::BlockId id) {
                                       return is_switch(id) && default_falls_through(function, dominators, id);
                                     }) &&
                 restructure(function);
  for (const ir::BlockId id : function.blocks.ids()) {
    const ir::Terminator& end = function.blocks[id].terminator;
    if (!is_switch(id) || end.edges[0].target == function.blocks[id].merge)
      continue;
    for (size_t n = end.edges.size() - 1; n > 0; --n)
      if (end.edges[n].target == end.edges[0].target) {
        drop_label({launch, function, id}, n - 1);
        changed = true;
      }
  }
  return changed;
}

} // namespace

/// naga puts a switch's default last, apart from the cases. This drops the labels that share the default's block, and
/// restructures a function in which the default takes part in a fallthrough.
oracles::Cure default_among_cases() { return before_spirv("default-among-cases", rewrite); }

} // namespace ravel::cures
