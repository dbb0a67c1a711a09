#include "ir/shapes_analysis.h"

#include <algorithm>

namespace ravel::ir {
namespace {

using enum Shape;

std::vector<BlockId> distinct(std::span<const BlockId> blocks) {
  std::vector<BlockId> sorted(blocks.begin(), blocks.end());
  std::ranges::sort(sorted);
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  return sorted;
}

void find_in_cycle(const ShapeAnalysis& analysis, CycleId id, ShapeSet& found) {
  const Cycle& cycle = analysis.cycles[id];
  const auto inside = [&](BlockId block) { return analysis.cycles.contains(id, block); };
  found.insert(Loop);
  found.insert_if(cycle.irreducible(), Irreducible);
  found.insert_if(cycle.entries.size() >= 3, ThreeEntries);
  if (!cycle.irreducible())
    found.insert_if(std::ranges::count_if(distinct(analysis.graph.predecessors(cycle.entries[0])), inside) >= 2,
                    SharedHeader);
  if (cycle.parent) {
    found.insert(NestedLoop);
    found.insert_if(cycle.irreducible() || analysis.cycles[*cycle.parent].irreducible(), NestedIrreducible);
    return;
  }
  const auto stays = [&](BlockId block) { return std::ranges::all_of(analysis.graph.successors(block), inside); };
  found.insert_if(std::ranges::all_of(cycle.blocks, stays), InfiniteLoop);
}

void find_in_successors(const ShapeAnalysis& analysis, BlockId block, ShapeSet& found) {
  const Cycles& cycles = analysis.cycles;
  const std::vector<BlockId> targets = distinct(analysis.graph.successors(block));
  if (targets.size() != analysis.graph.successors(block).size())
    found.insert(analysis.function.blocks[block].terminator.kind == TerminatorKind::Switch ? DuplicateSwitchTarget
                                                                                           : DuplicateEdge);
  const auto own = cycles.innermost(block);
  std::vector<CycleId> entered;
  for (BlockId target : targets) {
    if (own && cycles[*own].parent)
      found.insert_if(!cycles.contains(*cycles[*own].parent, target), MultiLevelExit);
    if (target == block) {
      found.insert(SelfLoop);
      found.insert_if(cycles[*own].irreducible(), EntrySelfLoop);
    }
    if (const auto cycle = analysis.entered(target))
      entered.push_back(*cycle);
  }
  std::ranges::sort(entered);
  size_t repeated_cycles = 0;
  for (size_t i = 0; i < entered.size(); ++i) {
    const bool from_inside = cycles.contains(entered[i], block);
    if (i > 0 && entered[i] == entered[i - 1]) {
      found.insert(BranchToTwoEntries);
      found.insert_if(from_inside, LatchToTwoEntries);
    } else if (from_inside) {
      ++repeated_cycles;
    }
  }
  found.insert_if(repeated_cycles >= 2, LatchToTwoHeaders);
}

void find_in_predecessors(const ShapeAnalysis& analysis, BlockId block, ShapeSet& found) {
  size_t edges = 0;
  size_t yields = 0;
  for (BlockId from : analysis.graph.predecessors(block))
    if (analysis.dominators.reachable(from)) {
      ++edges;
      yields += analysis.function.blocks[from].terminator.kind == TerminatorKind::Yield ? 1 : 0;
    }
  found.insert_if(edges >= 3, WideMerge);
  found.insert_if(yields >= 2, SharedResume);
}

bool has_crossed_arms(const ShapeAnalysis& analysis, BlockId id) {
  const Block& header = analysis.function.blocks[id];
  if (!header.merge || header.terminator.kind != TerminatorKind::CondBr)
    return false;
  return std::ranges::any_of(analysis.graph.successors(id), [&](BlockId arm) {
    const auto from_other_arm = [&](BlockId from) { return from != id && !analysis.dominators.dominates(arm, from); };
    return arm != header.merge && arm != header.continue_target && analysis.dominators.immediate(arm) == id &&
           std::ranges::any_of(analysis.graph.predecessors(arm), [&](BlockId from) {
             return analysis.dominators.reachable(from) && from_other_arm(from);
           });
  });
}

} // namespace

ShapeSet graph_shapes(const ShapeAnalysis& analysis) {
  ShapeSet found;
  for (const Block& block : analysis.function.blocks) {
    found.insert_if(block.terminator.kind == TerminatorKind::Switch, Switch);
    found.insert_if(block.terminator.kind == TerminatorKind::Yield, Yield);
  }
  for (CycleId cycle : analysis.cycles.all().ids())
    find_in_cycle(analysis, cycle, found);
  size_t returns = 0;
  for (BlockId block : analysis.reachable()) {
    const TerminatorKind kind = analysis.function.blocks[block].terminator.kind;
    returns += kind == TerminatorKind::Return ? 1 : 0;
    found.insert_if(kind == TerminatorKind::Unreachable, DeadEnd);
    found.insert_if(kind == TerminatorKind::Yield && analysis.cycles.innermost(block), YieldInLoop);
    found.insert_if(has_crossed_arms(analysis, block), CrossedArms);
    find_in_successors(analysis, block, found);
    find_in_predecessors(analysis, block, found);
  }
  found.insert_if(returns >= 2, SeveralReturns);
  found.insert_if(analysis.reachable().size() != analysis.graph.size(), UnreachableBlock);
  return found;
}

ShapeSet graph_shapes(const Function& function) { return graph_shapes(ShapeAnalysis(function)); }

} // namespace ravel::ir
