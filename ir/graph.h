#pragma once

#include "ir/program.h"

#include <span>
#include <vector>

namespace ravel::ir {

/// An immutable directed graph: the one input of every graph algorithm, whatever the blocks stand for.
/// Duplicate edges are kept, and neighbours keep the order in which their edges were given.
class Graph {
public:
  struct Arc {
    BlockId from;
    BlockId to;
  };

  Graph(size_t size, std::span<const Arc> arcs);

  size_t size() const { return successors_.starts.size() - 1; }
  IdRange<BlockId> blocks() const { return {size()}; }
  std::span<const BlockId> successors(BlockId block) const { return successors_.of(block); }
  std::span<const BlockId> predecessors(BlockId block) const { return predecessors_.of(block); }
  Graph reversed() const;

private:
  struct Neighbours {
    std::vector<uint32_t> starts;
    std::vector<BlockId> blocks;

    Neighbours(size_t size, std::span<const Arc> arcs, BlockId Arc::* key, BlockId Arc::* neighbour);
    std::span<const BlockId> of(BlockId block) const {
      return std::span(blocks).subspan(starts[index(block)], starts[index(block) + 1] - starts[index(block)]);
    }
  };
  Neighbours successors_;
  Neighbours predecessors_;
};

/// The graph of the edges that lanes can take.
Graph control_flow_graph(const Function& function);
/// The control-flow graph, with one more edge for each `merge` and `continue` declaration.
Graph structural_graph(const Function& function);

/// A depth-first search that takes successors in order. It covers only what `root` reaches.
struct DepthFirst {
  std::vector<BlockId> preorder;
  std::vector<BlockId> postorder;
  /// Each block's parent in the search tree. The root is its own parent, and the entry of a block that was not reached
  /// means nothing.
  IndexVector<BlockId, BlockId> parent;
  IndexVector<BlockId, bool> reached;
};
DepthFirst depth_first(const Graph& graph, BlockId root = entry_block);
std::vector<BlockId> reverse_postorder(const Graph& graph, BlockId root = entry_block);

/// The strongly connected components of the whole graph, single blocks included, in topological order.
std::vector<std::vector<BlockId>> strong_components(const Graph& graph);

} // namespace ravel::ir
