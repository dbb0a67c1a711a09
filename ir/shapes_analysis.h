#pragma once

#include "ir/cycles.h"
#include "ir/dominators.h"
#include "ir/shapes.h"

namespace ravel::ir {

/// What the searches for shapes in one function share.
struct ShapeAnalysis {
  explicit ShapeAnalysis(const Function& subject)
      : function(subject), graph(control_flow_graph(subject)), dominators(graph), cycles(graph),
        is_entry(graph.size(), false) {
    for (const Cycle& cycle : cycles.all())
      for (BlockId entry : cycle.entries)
        is_entry[entry] = true;
  }

  std::span<const BlockId> reachable() const { return dominators.preorder(); }
  /// The cycle that the block is an entry of. That is always its innermost one.
  std::optional<CycleId> entered(BlockId block) const {
    return is_entry[block] ? cycles.innermost(block) : std::nullopt;
  }
  /// Visits the cycles that hold `from` but not `to`, innermost first.
  template <class Visit>
  void for_each_cycle_left(BlockId from, BlockId to, Visit&& visit) const {
    for (auto cycle = cycles.innermost(from); cycle && !cycles.contains(*cycle, to); cycle = cycles[*cycle].parent)
      visit(*cycle);
  }

  const Function& function;
  Graph graph;
  Dominators dominators;
  Cycles cycles;
  IndexVector<BlockId, bool> is_entry;
};

ShapeSet graph_shapes(const ShapeAnalysis& analysis);
ShapeSet value_shapes(const ShapeAnalysis& analysis);

} // namespace ravel::ir
