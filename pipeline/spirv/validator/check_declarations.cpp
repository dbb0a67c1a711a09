#include "pipeline/spirv/validator/checks.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

/// For each loop header, its back-edge block.
using Latches = IndexVector<BlockId, std::optional<BlockId>>;

Check check_header(const Skeleton& skeleton, const ir::Dominators& dominators, BlockId header) {
  const Skeleton::Node& node = skeleton.nodes[header];
  // In unreachable code there is no path, so every block dominates every other.
  const auto dominates = [&](BlockId block) {
    return !dominators.reachable(block) || dominators.dominates(header, block);
  };
  if (node.merge == header || !dominates(*node.merge))
    return skeleton.edge_breach(Rule::HeaderDominatesMerge,
                                "{0} does not strictly structurally dominate its merge block {1}",
                                {header, *node.merge});
  if (node.continue_target && !dominates(*node.continue_target))
    return skeleton.edge_breach(Rule::HeaderDominatesContinue,
                                "{0} does not structurally dominate its continue target {1}",
                                {header, *node.continue_target});
  return {};
}

std::expected<Latches, Breach> find_latches(const Skeleton& skeleton, const ir::Graph& structural) {
  const ir::DepthFirst search = ir::depth_first(structural);
  // A branch leads to an ancestor, or to its own block, exactly if its target finishes no earlier in the search.
  IndexVector<BlockId, bool> finished(structural.size());
  Latches latches(structural.size());
  for (const BlockId block : search.postorder) {
    for (const BlockId target : skeleton.branches.successors(block)) {
      if (finished[target])
        continue;
      if (!skeleton.nodes[target].continue_target)
        return skeleton.edge_breach(Rule::BackEdgeTarget,
                                    "the back edge from {0} leads to {1}, which is no loop header", {block, target});
      if (const auto other = std::exchange(latches[target], block); other && other != block)
        return skeleton.edge_breach(Rule::OneBackEdge, "the loop header {1} has back edges from both {0} and {2}",
                                    {block, target, *other});
    }
    finished[block] = true;
  }
  return latches;
}

/// The structural post-dominators. Their root is an added block, to which every block that ends the function leads.
ir::Dominators post_dominators(const Skeleton& skeleton, const ir::Graph& structural) {
  const auto end = id_at<BlockId>(structural.size());
  std::vector<ir::Graph::Arc> arcs;
  arcs.reserve(2 * structural.size());
  for (const BlockId block : structural.blocks()) {
    if (skeleton.nodes[block].ending == Skeleton::Ending::Exit)
      arcs.push_back({end, block});
    for (const BlockId target : structural.successors(block))
      arcs.push_back({target, block});
  }
  return ir::Dominators(ir::Graph(structural.size() + 1, arcs), end);
}

/// Checks a loop's back edge and continue target. After these checks, a continue construct is exactly what its target
/// dominates, or the block of a single-block loop.
Check check_loop(const Skeleton& skeleton, const ir::Dominators& dominators, const ir::Dominators& post, BlockId header,
                 std::optional<BlockId> found) {
  if (!found)
    return skeleton.breach(Rule::OneBackEdge, "the loop header {0} has no back edge", {header});
  const BlockId latch = *found;
  const BlockId merge = *skeleton.nodes[header].merge;
  const BlockId target = *skeleton.nodes[header].continue_target;
  if (!dominators.dominates(target, latch))
    return skeleton.edge_breach(
        Rule::ContinueDominatesBackEdge,
        "the continue target {2} does not structurally dominate {0}, the back-edge block of {1}",
        {latch, header, target});
  if (post.reachable(target) && !post.dominates(latch, target))
    return skeleton.edge_breach(Rule::BackEdgePostDominates,
                                "{0}, the back-edge block of {1}, does not structurally post dominate the continue "
                                "target {2}",
                                {latch, header, target});
  if (target == header && latch != header) {
    const auto sources = skeleton.branches.predecessors(header);
    const auto outside = std::ranges::find_if(sources, [&](BlockId source) { return source != latch; });
    return skeleton.edge_breach(Rule::ContinueEntry,
                                "{1} is its own continue target but no single-block loop, as its back edge comes from "
                                "{2}, so {0} may not enter it",
                                {outside == sources.end() ? *dominators.immediate(header) : *outside, header, latch});
  }
  for (const BlockId next : skeleton.branches.successors(latch))
    if (next != header && next != merge)
      return skeleton.edge_breach(Rule::ContinueExit,
                                  "the back-edge block {0} branches to {1}, which is neither the header {2} nor its "
                                  "merge block",
                                  {latch, next, header});
  if (const auto inner = skeleton.nodes[latch].merge; inner && latch != header)
    return skeleton.edge_breach(Rule::NestedMerge,
                                "the continue construct of {2} holds the header {0} but not its merge block {1}",
                                {latch, *inner, header});
  return {};
}

} // namespace

Check check_declarations(const Skeleton& skeleton, const ir::Graph& structural, const ir::Dominators& dominators,
                         Doubt& doubt) {
  std::vector<BlockId> loops;
  for (const BlockId block : skeleton.nodes.ids()) {
    if (!skeleton.nodes[block].merge)
      continue;
    Check checked = check_header(skeleton, dominators, block);
    if (dominators.reachable(block)) {
      RAVEL_TRY(checked);
      if (skeleton.nodes[block].continue_target)
        loops.push_back(block);
    } else if (!checked) {
      // This is only a doubt. Section 2.11.1 does not exempt unreachable headers as 2.11.3 does, yet no unreachable
      // loop can meet it, since such a loop has no back edge.
      note(doubt, std::unexpected(std::move(checked).error()));
    }
  }
  RAVEL_LET(latches, find_latches(skeleton, structural));
  if (loops.empty())
    return {};
  const ir::Dominators post = post_dominators(skeleton, structural);
  for (const BlockId header : loops)
    RAVEL_TRY(check_loop(skeleton, dominators, post, header, latches[header]));
  return {};
}

} // namespace ravel::spirv
