#pragma once

#include "ir/cycles.h"
#include "ir/dominators.h"

namespace ravel::structurizer {

using ir::BlockId;

/// A block, a cycle seen from outside, or the start of a cycle's body. Graph algorithms take it as a block.
using Node = ir::BlockId;

/// What an edge is to the innermost cycle round its source.
enum class Jump : uint8_t { Forward, Continue, Break };

/// A function's graph with its cycles cut open, so that it is acyclic.
///
/// The function and each cycle's body are regions. Within a region a nested cycle is one node, from which its exits
/// leave. A cycle's node leads to its body's node, and that to its entries; no arc leads out of a body.
class Regions {
public:
  /// Every block of `flow` must be reachable. Both arguments must outlive this object.
  Regions(const ir::Graph& flow, const ir::Cycles& cycles);

  const ir::Graph& graph() const { return graph_; }
  const ir::Dominators& dominators() const { return dominators_; }

  Node cycle_node(ir::CycleId cycle) const { return id_at<Node>(flow_.size() + (2 * size_t{index(cycle)})); }
  Node body_node(ir::CycleId cycle) const { return id_at<Node>(index(cycle_node(cycle)) + 1); }
  /// The cycle that a node stands for, unless it is a block.
  std::optional<ir::CycleId> cycle_of(Node node) const;
  /// The node at which an edge that goes forward to a block arrives.
  Node arrival(BlockId block) const { return is_entry_[block] ? cycle_node(*cycles_.innermost(block)) : block; }
  Jump jump(BlockId from, BlockId to) const;

  /// Whether some exit of a cycle also breaks or continues the cycle round it. Such an exit has no arc in that region.
  bool jumps_further(ir::CycleId cycle) const { return jumps_further_[cycle]; }
  /// Whether an exit of a nested cycle also leaves this one.
  bool left_from_within(ir::CycleId cycle) const { return left_from_within_[cycle]; }
  /// Whether lanes go on from what a node dominates to something else, other than by a break or a continue.
  bool flows_on(Node node) const { return flows_on_[node]; }

private:
  std::vector<ir::Graph::Arc> cut_open();
  /// Whether `to` is in the region of `cycle`, or is an entry of a cycle that is in that region.
  bool lands_in(std::optional<ir::CycleId> cycle, BlockId to) const;
  void find_flows();

  const ir::Graph& flow_;
  const ir::Cycles& cycles_;
  IndexVector<BlockId, bool> is_entry_;
  IndexVector<ir::CycleId, bool> jumps_further_;
  IndexVector<ir::CycleId, bool> left_from_within_;
  ir::Graph graph_;
  ir::Dominators dominators_;
  IndexVector<Node, bool> flows_on_;
};

} // namespace ravel::structurizer
