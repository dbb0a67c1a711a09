#pragma once

#include "fuzzers/generators/generate.h"

namespace ravel::fuzzers {

/// Every graph of 1 to N blocks, listed once up to isomorphism, smallest first.
///
/// Each block is reachable and has at most two edges, which may share a target or lead to the block itself. No edge
/// leads to the first block. The two edges of a block have no order: `make` draws which is the true one.
class ExhaustiveGraphs {
public:
  /// There would be over a hundred million graphs of 8 blocks.
  static constexpr uint32_t max_blocks = 7;

  /// Lists the graphs of up to `blocks` blocks, which must be from 1 to `max_blocks`. It keeps one word for each graph.
  explicit ExhaustiveGraphs(uint32_t blocks);

  uint64_t size() const { return codes_.size(); }
  /// One graph as a skeleton, in which a block with no edge returns.
  ir::Function skeleton(uint64_t index) const;
  /// One graph as a whole case. `flesh_out` says what becomes of a graph that cannot return. Where the limits prefer
  /// yields, some of its `br` are yields.
  ir::Case make(uint64_t index, Choices& choices, const GeneratorOptions& options = {}) const;

private:
  std::vector<uint64_t> codes_;
};

} // namespace ravel::fuzzers
