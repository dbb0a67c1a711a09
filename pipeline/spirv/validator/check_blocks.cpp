#include "pipeline/spirv/validator/checks.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using Ending = Skeleton::Ending;

Check check_terminator(const Skeleton& skeleton, BlockId block, const Dialect& dialect) {
  const Skeleton::Node& node = skeleton.nodes[block];
  const auto targets = skeleton.branches.successors(block);
  if (node.continue_target && node.ending != Ending::Branch && node.ending != Ending::Conditional)
    return skeleton.breach(Rule::MergePlacement, "the loop header {0} ends in neither kind of plain branch", {block});
  if (node.merge && !node.continue_target && node.ending != Ending::Conditional && node.ending != Ending::Switch)
    return skeleton.breach(Rule::MergePlacement,
                           "the selection header {0} ends in neither a conditional branch nor a switch", {block});
  if (node.ending == Ending::Conditional && targets[0] == targets[1] &&
      (dialect.distinct_targets || dialect.maximal_reconvergence))
    return skeleton.edge_breach(Rule::DistinctTargets, "both targets of {0} are {1}", {block, targets[0]});
  if (targets.size() > max_switch_cases + 1)
    return skeleton.breach(Rule::Limit, fmt::format("the switch of {{0}} has more than {} cases", max_switch_cases),
                           {block});
  return {};
}

/// The rules on declarations that need no dominance, and so hold in unreachable code too.
Check check_merges(const Skeleton& skeleton) {
  IndexVector<BlockId, std::optional<BlockId>> header_of(skeleton.nodes.size());
  for (const BlockId block : skeleton.nodes.ids()) {
    const Skeleton::Node& node = skeleton.nodes[block];
    if (!node.merge)
      continue;
    if (const auto other = std::exchange(header_of[*node.merge], block))
      return skeleton.edge_breach(Rule::SharedMerge, "{0} declares the merge block {1}, and so does {2}",
                                  {block, *node.merge, *other});
    if (node.merge == node.continue_target)
      return skeleton.edge_breach(Rule::MergeIsContinue, "{0} has {1} as both merge block and continue target",
                                  {block, *node.merge});
    if (node.merge == block && node.continue_target)
      return skeleton.edge_breach(Rule::HeaderDominatesMerge, "the loop header {0} is its own merge block",
                                  {block, block});
  }
  return {};
}

Check check_reconvergence(const Skeleton& skeleton) {
  IndexVector<BlockId, bool> may_join(skeleton.nodes.size());
  for (const BlockId block : skeleton.nodes.ids()) {
    const Skeleton::Node& node = skeleton.nodes[block];
    if (node.merge)
      may_join[*node.merge] = true;
    if (node.continue_target)
      may_join[block] = may_join[*node.continue_target] = true;
    if (node.ending == Ending::Switch)
      for (const BlockId target : skeleton.branches.successors(block))
        may_join[target] = true;
  }
  for (const BlockId block : skeleton.nodes.ids()) {
    const auto sources = skeleton.branches.predecessors(block);
    const auto change = std::ranges::adjacent_find(sources, std::not_equal_to{});
    if (change != sources.end() && !may_join[block])
      return skeleton.edge_breach(Rule::Reconvergence,
                                  "{0} and {2} both branch to {1}, which is no loop header, merge block, continue "
                                  "target or switch target",
                                  {change[1], block, change[0]});
  }
  return {};
}

} // namespace

Check check_blocks(const Skeleton& skeleton, const ir::Dominators& dominators, const Dialect& dialect) {
  if (const auto sources = skeleton.branches.predecessors(ir::entry_block); !sources.empty())
    return skeleton.edge_breach(Rule::EntryTarget, "{0} branches to the first block, {1}",
                                {sources[0], ir::entry_block});
  for (const BlockId block : skeleton.nodes.ids()) {
    RAVEL_TRY(check_terminator(skeleton, block, dialect));
    if (const auto dominator = dominators.immediate(block); dominator > block)
      return skeleton.breach(Rule::BlockOrder, "{0} stands before {1}, which dominates it", {block, *dominator});
  }
  RAVEL_TRY(check_merges(skeleton));
  return dialect.maximal_reconvergence ? check_reconvergence(skeleton) : Check{};
}

} // namespace ravel::spirv
