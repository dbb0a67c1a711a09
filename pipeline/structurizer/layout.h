#pragma once

#include "pipeline/structurizer/regions.h"
#include "support/result.h"

namespace ravel::structurizer {

/// A new block that takes its first edge if the lane is on its way to one of `destinations`, and else its second.
struct RouteTest {
  BlockId block;
  /// The destinations are one block, or all the entries of a cycle.
  std::vector<BlockId> destinations;
};

/// Adds blocks and declarations, and moves edges, until the graph is structured. Values are left to `connect`: an edge
/// that has moved still has its old arguments, and the new conditional branches have no condition.
Result<std::vector<RouteTest>> lay_out(ir::Function& function, const ir::Graph& flow, const ir::Cycles& cycles);

std::unexpected<Error> nested_too_deeply();

} // namespace ravel::structurizer
