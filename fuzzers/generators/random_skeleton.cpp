#include "fuzzers/generators/skeleton.h"
#include "ir/cycles.h"
#include "ir/dominators.h"
#include "ir/edit.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;

/// Grows a graph whose blocks are numbered in a topological order of its forward edges.
class RandomGraph {
public:
  RandomGraph(uint32_t blocks, const Swarm& swarm, Choices& choices)
      : blocks_(blocks), swarm_(swarm), choices_(choices) {
    Choices style(swarm.graph_style);
    reach_ = style.pick(std::array{2U, 3U, 4U, 6U, 10U});
    fork_percent_ = style.between(15, 55);
    back_percent_ = style.between(10, 35);
    for (uint32_t i = 0; i < blocks; ++i)
      add_block(skeleton_);
  }

  ir::Function grow() {
    add_forward_edges();
    if (swarm_.family != Family::Acyclic && blocks_ >= 3)
      add_back_edges();
    if (swarm_.family == Family::Irreducible && blocks_ >= 3 &&
        ir::Cycles(ir::control_flow_graph(skeleton_)).reducible())
      add_second_entry();
    return std::move(skeleton_);
  }

private:
  const std::vector<ir::Edge>& edges(uint32_t block) const {
    return skeleton_.blocks[id_at<BlockId>(block)].terminator.edges;
  }
  bool has_room(uint32_t block) { return edges(block).size() < (swarm_.switches && choices_.one_in(3) ? 6 : 2); }
  void link(uint32_t from, uint32_t to) {
    if (std::ranges::count(edges(from), id_at<BlockId>(to), &ir::Edge::target) == 0)
      add_edge(skeleton_, id_at<BlockId>(from), id_at<BlockId>(to), choices_);
  }
  /// Draws the length of an edge, in blocks: from 1 to `most`, and seldom more than `reach_`.
  uint32_t distance(uint32_t most) {
    return choices_.between(1, std::min(most, choices_.one_in(12) ? 4 * reach_ : reach_));
  }

  void add_forward_edges() {
    for (uint32_t block = 1; block < blocks_; ++block) {
      // The block just before has no edge yet, so it always has room.
      uint32_t parent = block - distance(block);
      while (!has_room(parent))
        ++parent;
      link(parent, block);
    }
    for (uint32_t block = 0; block + 1 < blocks_; ++block) {
      if (edges(block).empty())
        link(block, block + distance(blocks_ - 1 - block));
      if (choices_.percent(fork_percent_) && has_room(block))
        link(block, block + distance(blocks_ - 1 - block));
    }
  }

  /// An edge to a dominator keeps a graph reducible, and changes no dominator. An edge to any other ancestor may make
  /// it irreducible.
  void add_back_edges() {
    const ir::Graph forward = ir::control_flow_graph(skeleton_);
    const ir::Dominators dominators(forward);
    const uint32_t wanted = std::max(1U, blocks_ * back_percent_ / 100);
    for (uint32_t added = 0, tries = 0; added < wanted && tries < 4 * wanted + 8; ++tries) {
      const uint32_t from = choices_.between(1, blocks_ - 2);
      if (!has_room(from))
        continue;
      const bool natural = swarm_.family == Family::Reducible || choices_.one_in(4);
      BlockId to = id_at<BlockId>(from);
      for (uint32_t steps = distance(4); steps > 0; --steps) {
        const BlockId up = natural ? *dominators.immediate(to) : choices_.pick(forward.predecessors(to));
        if (up != ir::entry_block)
          to = up;
      }
      if (index(to) == from && !choices_.one_in(4))
        continue;
      link(from, index(to));
      ++added;
    }
  }

  /// Puts the smallest irreducible cycle on an edge.
  void add_second_entry() {
    const BlockId from = id_at<BlockId>(choices_.below(blocks_ - 1));
    const size_t position = choices_.below(edges(index(from)).size());
    const BlockId last = ir::split_edge(skeleton_, from, position);
    const BlockId first = ir::split_edge(skeleton_, from, position);
    const BlockId fork = edges(index(from)).size() == 1 ? from : ir::split_edge(skeleton_, from, position);
    add_edge(skeleton_, fork, last, choices_);
    add_edge(skeleton_, last, first, choices_);
  }

  uint32_t blocks_;
  const Swarm& swarm_;
  Choices& choices_;
  uint32_t reach_ = 0;
  uint32_t fork_percent_ = 0;
  uint32_t back_percent_ = 0;
  ir::Function skeleton_;
};

} // namespace

ir::Function random_skeleton(uint32_t blocks, const Swarm& swarm, Choices& choices) {
  return RandomGraph(blocks, swarm, choices).grow();
}

} // namespace ravel::fuzzers
