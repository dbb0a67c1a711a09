#include "fuzzers/generators/loop_tests.h"

#include <algorithm>

namespace ravel::fuzzers {

using ir::BlockId;
using ir::CycleId;
using ir::Op;
using ir::Type;
using ir::ValueId;

BlockId before_cycle(const ir::ShapeAnalysis& analysis, BlockId block) {
  const CycleId cycle = *analysis.cycles.innermost(block);
  while (analysis.cycles.contains(cycle, block))
    block = *analysis.dominators.immediate(block);
  return block;
}

LoopTests::LoopTests(const ir::ShapeAnalysis& analysis, const Routes& routes, Values& values, Locals& locals)
    : analysis_(analysis), routes_(routes), values_(values), locals_(locals), choices_(values.choices()),
      ways_out_(routes.way_out), latches_(analysis.cycles.all().size()) {
  for (const BlockId block : analysis.reachable())
    for (const BlockId target : analysis.graph.successors(block))
      if (const auto cycle = analysis.entered(target); cycle && analysis.cycles.contains(*cycle, block))
        if (std::vector<BlockId>& latches = latches_[*cycle]; latches.empty() || latches.back() != block)
          latches.push_back(block);
}

bool LoopTests::is_open_branch(BlockId block) const {
  return analysis_.function.blocks[block].terminator.kind == ir::TerminatorKind::CondBr && !tests_.contains(block) &&
         std::ranges::all_of(analysis_.graph.successors(block), [&](BlockId to) { return routes_.can_return[to]; });
}

std::optional<uint32_t> LoopTests::edge_out(BlockId block) const {
  for (const uint32_t edge : {0, 1})
    if (!analysis_.cycles.contains(*analysis_.cycles.innermost(block), analysis_.graph.successors(block)[edge]))
      return edge;
  return std::nullopt;
}

bool LoopTests::on_each_trip(BlockId block, CycleId cycle) const {
  return std::ranges::all_of(latches_[cycle],
                             [&](BlockId latch) { return analysis_.dominators.dominates(block, latch); });
}

void LoopTests::plan() {
  const Swarm& swarm = values_.swarm();
  if (swarm.locals == 0 || swarm.caution != 0)
    return;
  IndexVector<CycleId, bool> counted(latches_.size(), false);
  for (const BlockId block : analysis_.reachable()) {
    const auto cycle = analysis_.cycles.innermost(block);
    if (!cycle || !is_open_branch(block))
      continue;
    const std::optional<uint32_t> leaves = edge_out(block);
    const std::optional<uint32_t> out = ways_out_[block] ? ways_out_[block] : leaves;
    if (!out || (out == leaves && choices_.percent(swarm.flag_exit_percent) && plan_flag(block, *out)))
      continue;
    const bool bounds_cycle = out == leaves && on_each_trip(block, *cycle);
    if (counted[*cycle] || !(bounds_cycle || ways_out_[block]) || !choices_.percent(swarm.counted_percent))
      continue;
    counted[*cycle] = true;
    plan_counter(block, *out);
    if (bounds_cycle)
      relieve_guards(*cycle);
  }
}

/// Drops the guards of a cycle that now has a test of its own. A guard that also ends an outer cycle is still needed.
void LoopTests::relieve_guards(CycleId cycle) {
  const std::optional<CycleId> outer = analysis_.cycles[cycle].parent;
  for (const BlockId block : analysis_.cycles[cycle].blocks)
    if (const auto out = routes_.way_out[block]; out && analysis_.cycles.innermost(block) == cycle)
      if (!outer || analysis_.cycles.contains(*outer, analysis_.graph.successors(block)[*out]))
        ways_out_[block].reset();
}

/// Plans a loop that ends on a flag. The flag is set in an arm of a branch that lanes keep coming to, and that a guard
/// makes them take in the end.
bool LoopTests::plan_flag(BlockId block, uint32_t out) {
  const CycleId cycle = *analysis_.cycles.innermost(block);
  std::vector<std::pair<BlockId, uint32_t>> arms;
  for (const BlockId branch : analysis_.cycles[cycle].blocks) {
    if (branch == block || !is_open_branch(branch) ||
        !(analysis_.dominators.dominates(branch, block) || on_each_trip(branch, cycle)))
      continue;
    for (const uint32_t edge : {0, 1}) {
      const BlockId arm = analysis_.graph.successors(branch)[edge];
      if (analysis_.cycles.innermost(arm) == cycle && analysis_.graph.predecessors(arm).size() == 1 &&
          !analysis_.dominators.dominates(arm, block) && !on_each_trip(arm, cycle) &&
          (ways_out_[branch] ? ways_out_[branch] == edge : analysis_.cycles.innermost(branch) == cycle))
        arms.emplace_back(branch, edge);
    }
  }
  if (arms.empty())
    return false;
  const auto [branch, edge] = choices_.pick(arms);
  const Test test{.variable = values_.declare(Type::I1), .leaves_if_true = out == 0, .inverted = choices_.one_in(3)};
  const bool at_end = test.leaves_if_true != test.inverted;
  values_.set_in(before_cycle(analysis_, block), test.variable, at_end ? 0 : 1);
  values_.set_in(analysis_.graph.successors(branch)[edge], test.variable, at_end ? 1 : 0);
  ways_out_[branch] = edge;
  tests_.emplace(block, test);
  return true;
}

/// Plans a counted loop. The counter steps in each latch. Every way round from the test to itself passes a latch, since
/// the cycle is the test's innermost.
void LoopTests::plan_counter(BlockId block, uint32_t out) {
  const CycleId cycle = *analysis_.cycles.innermost(block);
  const std::vector<BlockId>& latches = latches_[cycle];
  const bool brief = analysis_.cycles[cycle].depth > 1;
  const uint32_t trips = choices_.pick(std::array{1U, 2U, 2U, 2U, 3U, 3U, brief ? 2U : 4U, brief ? 3U : 7U});
  const uint32_t step = choices_.one_in(5) ? choices_.between(2, 3) : 1;
  Test test{.variable = values_.declare(Type::I32), .leaves_if_true = out == 0};
  test.low = choices_.one_in(4) ? choices_.between(1, 3) : 0;
  test.high = test.low + (trips * step) - choices_.below(step);
  test.rises = choices_.percent(75);
  test.exact = step == 1 && latches.size() == 1 && analysis_.cycles.innermost(latches[0]) == cycle &&
               edge_out(block) == out && on_each_trip(block, cycle);
  values_.set_in(before_cycle(analysis_, block), test.variable, test.rises ? test.low : test.high);
  for (const BlockId latch : latches) {
    const BlockId current = values_.write_to(latch);
    values_.assign(test.variable, test.rises ? Op::Add : Op::Sub, step);
    values_.write_to(current);
  }
  locals_.add_counter(test.variable, block);
  tests_.emplace(block, test);
}

ValueId LoopTests::compare_counter(const Test& test, bool uniform) {
  const ValueId counter = test.variable;
  const bool leaves = test.leaves_if_true;
  const auto constant = [&](uint32_t bits) { return values_.constant(Type::I32, bits); };
  const uint32_t form = choices_.below(10);
  if (form == 0 && test.exact)
    return values_.compare(Op::Eq, counter, constant(test.rises ? test.high : test.low), !leaves);
  if (!test.rises)
    return form < 4 ? values_.compare(Op::SLt, counter, constant(test.low + 1), !leaves)
                    : values_.compare(Op::SLt, constant(test.low), counter, leaves);
  const Op op = choices_.one_in(3) ? Op::ULt : Op::SLt;
  if (form == 1)
    return values_.compare(op, constant(test.high - 1), counter, !leaves);
  // All lanes share a uniform bound, so it must be high enough to let them into the loop.
  return values_.compare(
      op, counter, form < 5 ? values_.input(uniform, {test.low + (uniform ? 2 : 0), 3}) : constant(test.high), leaves);
}

std::optional<ValueId> LoopTests::condition(BlockId block, bool uniform) {
  const auto found = tests_.find(block);
  if (found == tests_.end())
    return std::nullopt;
  const Test& test = found->second;
  if (values_.type(test.variable) != Type::I1)
    return compare_counter(test, uniform);
  return test.inverted ? values_.op(Op::Not, Type::I1, {test.variable}) : test.variable;
}

} // namespace ravel::fuzzers
