#pragma once

#include "ir/shapes_analysis.h"
#include "support/choices.h"

namespace ravel::fuzzers {

/// A plan by which every lane gets through a graph to a return.
///
/// Blocks are ranked from the returns backwards. A block gets its rank when all its successors that can return have
/// one. When no block can, one with a ranked successor becomes a guard, and that edge its way out. So once the guards
/// take only their ways out, each edge leads to a lower rank, and every lane returns whatever the other branches do.
/// Guards fall on exits, latches and blocks in between alike, and many back edges have none.
struct Routes {
  Routes(const ir::ShapeAnalysis& analysis, Choices& choices);

  IndexVector<ir::BlockId, bool> can_return;
  /// For each guard, the edge that is its way out. Other blocks have none.
  IndexVector<ir::BlockId, std::optional<uint32_t>> way_out;
  /// For each block, the number of blocks on the longest path to a return that takes edges only to lower ranks.
  IndexVector<ir::BlockId, uint32_t> ahead;
};

/// Which blocks have a path to a return.
IndexVector<ir::BlockId, bool> returning_blocks(const ir::Function& function, const ir::Graph& graph);

} // namespace ravel::fuzzers
