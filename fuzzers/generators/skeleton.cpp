#include "fuzzers/generators/skeleton.h"

#include "ir/edit.h"
#include "ir/shapes_analysis.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Shape;
using ir::TerminatorKind;

TerminatorKind kind_for(size_t edges) {
  constexpr std::array kinds{TerminatorKind::Return, TerminatorKind::Br, TerminatorKind::CondBr,
                             TerminatorKind::Switch};
  return kinds[std::min(edges, kinds.size() - 1)];
}

/// Makes an edge a yield: the block's own terminator if that has no other edge, else a new block's.
void yield_on_edge(ir::Function& skeleton, BlockId from, size_t edge) {
  if (skeleton.blocks[from].terminator.edges.size() > 1)
    from = ir::split_edge(skeleton, from, edge);
  skeleton.blocks[from].terminator.kind = TerminatorKind::Yield;
}

void add_yields(ir::Function& skeleton, const Swarm& swarm, Choices& choices) {
  const ir::ShapeAnalysis analysis(skeleton);
  // A trace holds few entries, so a large graph gets no more yields than a middling one.
  const size_t range = std::max<size_t>(100, 2 * skeleton.blocks.size());
  for (BlockId block : analysis.reachable()) {
    const size_t edges = analysis.graph.successors(block).size();
    if (edges == 0 || choices.below(range) >= (edges == 1 ? 2 : 1) * swarm.yield_percent)
      continue;
    if (analysis.cycles.innermost(block) && !swarm.allows(Shape::YieldInLoop))
      continue;
    const size_t edge = choices.below(edges);
    const BlockId resume = analysis.graph.successors(block)[edge];
    yield_on_edge(skeleton, block, edge);
    if (!swarm.allows(Shape::SharedResume) || !choices.one_in(3))
      continue;
    const BlockId other = choices.pick(analysis.graph.predecessors(resume));
    const auto& other_edges = skeleton.blocks[other].terminator.edges;
    if (const auto found = std::ranges::find(other_edges, resume, &ir::Edge::target); found != other_edges.end())
      yield_on_edge(skeleton, other, static_cast<size_t>(found - other_edges.begin()));
  }
}

/// The shapes that can be removed by splitting edges.
constexpr ir::ShapeSet edge_shapes{Shape::DuplicateEdge,     Shape::DuplicateSwitchTarget, Shape::SelfLoop,
                                   Shape::EntrySelfLoop,     Shape::LatchToTwoEntries,     Shape::LatchToTwoHeaders,
                                   Shape::BranchToTwoEntries};

/// Leaves each block at most one edge to any block and one to an entry of a cycle, and none to itself.
void separate_edges(ir::Function& skeleton) {
  const ir::ShapeAnalysis analysis(skeleton);
  for (BlockId block : analysis.reachable()) {
    const auto targets = analysis.graph.successors(block);
    bool enters = false;
    for (size_t edge = 0; edge < targets.size(); ++edge) {
      const BlockId target = targets[edge];
      if (target == block || std::ranges::count(targets.first(edge), target) != 0 ||
          (analysis.is_entry[target] && std::exchange(enters, true)))
        ir::split_edge(skeleton, block, edge);
    }
  }
}

ir::Function draw_family(uint32_t blocks, const Swarm& swarm, Choices& choices) {
  if (swarm.family != Family::Structured)
    return random_skeleton(blocks, swarm, choices);
  if (blocks < 5 || !choices.percent(swarm.sparse ? 70 : 25))
    return structured_skeleton(blocks, swarm, choices);
  ir::Function skeleton = statement_skeleton(blocks, swarm.switches, swarm.allows(Shape::Loop), choices);
  for (ir::Block& block : skeleton.blocks)
    block.merge = block.continue_target = std::nullopt;
  ir::remove_unreachable_blocks(skeleton);
  return skeleton;
}

} // namespace

void set_targets(ir::Function& skeleton, BlockId block, std::span<const BlockId> targets) {
  ir::Terminator& terminator = skeleton.blocks[block].terminator;
  terminator = {kind_for(targets.size())};
  for (BlockId target : targets)
    terminator.edges.push_back({target});
}

BlockId add_block(ir::Function& skeleton, std::initializer_list<BlockId> targets) {
  const BlockId block = skeleton.blocks.add({});
  set_targets(skeleton, block, targets);
  return block;
}

void add_edge(ir::Function& skeleton, BlockId from, BlockId to, Choices& choices) {
  ir::Terminator& terminator = skeleton.blocks[from].terminator;
  terminator.edges.insert(terminator.edges.begin() + choices.below(terminator.edges.size() + 1), {to});
  terminator.kind = kind_for(terminator.edges.size());
}

ir::Function draw_skeleton(uint32_t blocks, bool is_callee, bool may_yield, const Swarm& swarm, Choices& choices) {
  const bool dispatches = blocks > dispatch_blocks + 2 && swarm.family != Family::Acyclic &&
                          swarm.allows(Shape::Loop) && choices.percent(swarm.state_percent / 2);
  blocks -= dispatches ? dispatch_blocks : 0;
  const bool returns_early =
      is_callee && blocks > 2 && swarm.locals != 0 && swarm.allows(Shape::SeveralReturns) && choices.percent(40);
  blocks -= returns_early ? 1 : 0;
  // Most motifs, and some yields, add a block.
  const uint32_t motifs = choices.below(blocks / 5 + std::min(blocks / 2, 2U) + 1);
  const uint32_t yields = may_yield ? std::min(blocks, 50U) * swarm.yield_percent / 200 : 0;
  const uint32_t rest = std::max(blocks - motifs - yields, may_yield ? 2U : 1U);
  ir::Function skeleton = draw_family(rest, swarm, choices);
  if (dispatches)
    add_dispatch(skeleton, swarm, choices);
  if (returns_early)
    add_early_return(skeleton, swarm, choices);
  add_motifs(skeleton, motifs, swarm, choices);
  if (may_yield)
    add_yields(skeleton, swarm, choices);
  if (swarm.avoid.intersects(edge_shapes) && ir::graph_shapes(skeleton).intersects(swarm.avoid))
    separate_edges(skeleton);

  // Blocks stand in the order in which they were made, or in one that runs with the edges.
  if (choices.percent(70)) {
    const ir::DepthFirst search = ir::depth_first(ir::control_flow_graph(skeleton));
    std::vector<BlockId> order(search.postorder.rbegin(), search.postorder.rend());
    for (BlockId block : skeleton.blocks.ids())
      if (!search.reached[block])
        order.push_back(block);
    ir::reorder_blocks(skeleton, order);
  }
  return skeleton;
}

} // namespace ravel::fuzzers
