#include "fuzzers/structured/moves.h"

#include "ir/graph.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::TerminatorKind;

/// Each move alters `block`, where it applies, and may make it name `other`.
struct Move {
  uint32_t weight;
  void (*apply)(ir::Block& block, BlockId other, Choices& choices);
};

constexpr Move moves[] = {
    {8,
     [](ir::Block& block, BlockId other, Choices& choices) {
       if (std::vector<ir::Edge>& edges = block.terminator.edges; !edges.empty())
         edges[choices.below(edges.size())].target = other;
     }},
    {4,
     [](ir::Block& block, BlockId other, Choices& choices) {
       auto& [kind, operands, edges, values] = block.terminator;
       if (kind == TerminatorKind::CondBr && !block.merge)
         return;
       edges.insert(edges.begin() + choices.below(edges.size() + 1), {other});
       if (kind != TerminatorKind::Switch)
         kind = edges.size() == 1   ? TerminatorKind::Br
                : edges.size() == 2 ? TerminatorKind::CondBr
                                    : TerminatorKind::Switch;
     }},
    {3,
     [](ir::Block& block, BlockId, Choices& choices) {
       auto& [kind, operands, edges, values] = block.terminator;
       if (edges.empty())
         return;
       edges.erase(edges.begin() + choices.below(edges.size()));
       if (edges.empty() || kind != TerminatorKind::Switch)
         kind = edges.empty() ? TerminatorKind::Return : TerminatorKind::Br;
     }},
    {4,
     [](ir::Block& block, BlockId, Choices& choices) {
       if (std::vector<ir::Edge>& edges = block.terminator.edges; edges.size() > 2) {
         ir::Edge& first = edges[choices.below(edges.size())];
         std::swap(first, edges[choices.below(edges.size())]);
       }
     }},
    {4,
     [](ir::Block& block, BlockId other, Choices&) {
       if (block.merge || block.terminator.edges.size() > 1)
         block.merge = other;
     }},
    {3,
     [](ir::Block& block, BlockId other, Choices&) {
       if (block.merge)
         block.continue_target = other;
     }},
    {3, [](ir::Block& block, BlockId, Choices&) { block.merge = block.continue_target = std::nullopt; }},
    {1, [](ir::Block& block, BlockId, Choices&) { block.continue_target = std::nullopt; }},
};

/// Draws a block a few edges away, in either direction: one from far off breaks the same few rules every time.
BlockId nearby(const ir::Graph& graph, BlockId block, Choices& choices) {
  for (uint32_t steps = choices.below(6); steps > 0; --steps)
    if (const auto next = choices.percent(55) ? graph.successors(block) : graph.predecessors(block); !next.empty())
      block = choices.pick(next);
  return block;
}

} // namespace

void move_something(ir::Function& skeleton, Choices& choices) {
  const size_t size = skeleton.blocks.size();
  const ir::Graph graph = ir::structural_graph(skeleton);
  std::array<uint32_t, std::size(moves)> weights{};
  std::ranges::transform(moves, weights.begin(), &Move::weight);
  while (size > 1) {
    const auto block = id_at<BlockId>(choices.below(size));
    if (!skeleton.blocks[block].merge && skeleton.blocks[block].terminator.edges.size() > 1 && choices.one_in(8)) {
      // A new block is the one merge block that the header is sure to dominate.
      const BlockId merge = skeleton.blocks.add({});
      skeleton.blocks[block].merge = merge;
      return;
    }
    const BlockId other = choices.one_in(5) ? id_at<BlockId>(choices.below(size)) : nearby(graph, block, choices);
    if (other == ir::entry_block)
      continue;
    const ir::Block before = skeleton.blocks[block];
    moves[choices.weighted(weights)].apply(skeleton.blocks[block], other, choices);
    if (skeleton.blocks[block] != before)
      return;
  }
}

} // namespace ravel::fuzzers
