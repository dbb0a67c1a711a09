#pragma once

#include "ir/graph.h"

namespace ravel::ir {

/// The dominator tree of what `root` reaches. For post-dominators, give a reversed graph and its one exit.
class Dominators {
public:
  explicit Dominators(const Graph& graph, BlockId root = entry_block);

  bool reachable(BlockId block) const { return nodes_[block].size != 0; }
  /// Whether every path from the root to `block` passes `dominator`, in constant time. Every reachable block dominates
  /// itself. The answer is false if either block is unreachable.
  bool dominates(BlockId dominator, BlockId block) const {
    return reachable(block) && nodes_[block].position - nodes_[dominator].position < nodes_[dominator].size;
  }
  /// The block's immediate dominator. The root and unreachable blocks have none.
  std::optional<BlockId> immediate(BlockId block) const { return nodes_[block].parent; }
  /// The reachable blocks in the tree's preorder: each comes directly before all that it dominates.
  std::span<const BlockId> preorder() const { return preorder_; }
  /// The block and all that it dominates.
  std::span<const BlockId> dominated(BlockId block) const {
    return preorder().subspan(nodes_[block].position, nodes_[block].size);
  }

private:
  struct Node {
    std::optional<BlockId> parent;
    uint32_t position = 0;
    uint32_t size = 0;
  };
  IndexVector<BlockId, Node> nodes_;
  std::vector<BlockId> preorder_;
};

} // namespace ravel::ir
