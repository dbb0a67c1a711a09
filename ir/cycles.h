#pragma once

#include "ir/graph.h"

namespace ravel::ir {

enum class CycleId : uint32_t {};

struct Cycle {
  /// The blocks that an edge from outside leads to. A natural loop has one.
  std::vector<BlockId> entries;
  /// All the cycle's blocks, including those of nested cycles.
  std::vector<BlockId> blocks;
  std::optional<CycleId> parent;
  /// The depth of nesting, which is 1 for an outermost cycle.
  uint32_t depth = 1;

  bool irreducible() const { return entries.size() > 1; }
};

/// The nesting forest of the reachable cycles. An outermost cycle is a strongly connected component; its children
/// are the components left when the edges into all its entries are removed. Unlike a forest that picks one header
/// for each cycle, this one does not depend on the order of successors.
class Cycles {
public:
  /// Each level of nesting costs time and space in proportion to its blocks. Cycles nested deeper than `max_depth` are
  /// left out.
  explicit Cycles(const Graph& graph, uint32_t max_depth = UINT32_MAX);

  /// Parents come before their children.
  const IndexVector<CycleId, Cycle>& all() const { return cycles_; }
  const Cycle& operator[](CycleId cycle) const { return cycles_[cycle]; }
  std::optional<CycleId> innermost(BlockId block) const { return innermost_[block]; }
  bool contains(CycleId cycle, BlockId block) const;
  bool reducible() const;

private:
  IndexVector<CycleId, Cycle> cycles_;
  IndexVector<BlockId, std::optional<CycleId>> innermost_;
};

} // namespace ravel::ir
