// The conditions that depend on the path by which a lane came, or on an earlier branch.

#include "fuzzers/generators/conditions.h"

#include <algorithm>

namespace ravel::fuzzers {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::ValueId;

/// Whether the block is where `a && b` or `a || b` has its value: it has two predecessors, and one of those also leads
/// to it by way of the other.
bool Conditions::ends_short_circuit(BlockId block) const {
  const auto from = analysis_.graph.predecessors(block);
  const auto skips = [&](BlockId first, BlockId second) {
    return analysis_.graph.successors(second).size() == 1 &&
           std::ranges::equal(analysis_.graph.predecessors(second), std::array{first});
  };
  return from.size() == 2 && (skips(from[0], from[1]) || skips(from[1], from[0]));
}

/// A flag that each predecessor assigns: a constant, the condition that sent the lane here, or a new test.
std::optional<ValueId> Conditions::merged(BlockId block, bool uniform, uint32_t chance) {
  const auto sources = analysis_.graph.predecessors(block);
  if (sources.size() < 2)
    return std::nullopt;
  const bool short_circuit = ends_short_circuit(block);
  const ValueId flag = values_.declare(Type::I1);
  bool next = choices_.one_in(2);
  for (const BlockId source : sources) {
    values_.write_to(source);
    const auto targets = analysis_.graph.successors(source);
    if (const auto& own = written_[source]; own && (own->uniform || !uniform) && choices_.one_in(2))
      values_.move(flag, own->id);
    else if (short_circuit && targets.size() > 1)
      values_.set(flag, targets[0] == block ? 1 : 0);
    else if (short_circuit || choices_.one_in(4))
      values_.move(flag, locals_.test_small(source, uniform, chance));
    else
      values_.set(flag, std::exchange(next, !next) ? 1 : 0);
  }
  values_.write_to(block);
  return flag;
}

/// The condition of a branch that the lane has passed: the same value, or the same op on what its operands hold now.
std::optional<ValueId> Conditions::repeated(BlockId block, bool uniform) {
  // Inside an arm of the first branch the outcome is known, which leaves dead code.
  const bool may_be_known = choices_.one_in(5);
  BlockId below = block;
  for (uint32_t steps = 0; steps < 12 && below != ir::entry_block; ++steps) {
    const BlockId above = *analysis_.dominators.immediate(below);
    const bool in_arm = analysis_.graph.predecessors(std::exchange(below, above)).size() == 1;
    const std::optional<Value>& earlier = written_[above];
    if (!earlier || (uniform && !earlier->uniform) || (in_arm && !may_be_known) || choices_.one_in(4))
      continue;
    ValueId condition = earlier->id;
    const std::vector<ir::Instruction>& code = analysis_.function.blocks[above].instructions;
    const auto made = std::ranges::find(code, std::vector{condition}, &ir::Instruction::results);
    if (made != code.end() && info(made->op).result == ir::Slot::Mask && choices_.one_in(2))
      condition = values_.op(made->op, Type::I1, made->operands);
    return choices_.one_in(3) ? values_.op(Op::Not, Type::I1, {condition}) : condition;
  }
  return std::nullopt;
}

/// Writes a switch's selector as a state variable, which only ever holds constants. `labels` has the case value for
/// each of the `open` edges, with that of the way out first.
std::optional<ValueId> Conditions::state(BlockId block, std::span<const uint32_t> open,
                                         std::span<const uint32_t> labels) {
  const auto target = [&](size_t place) { return analysis_.graph.successors(block)[open[place]]; };
  const auto is_own = [&](size_t place) { return analysis_.graph.predecessors(target(place)).size() == 1; };
  const ValueId variable = values_.declare(Type::I32);
  if (!analysis_.cycles.innermost(block)) {
    bool varies = false;
    for (const uint32_t label : labels.subspan(1))
      varies |= locals_.set_on_the_way(block, variable, label);
    values_.set_in(ir::entry_block, variable, labels[0]);
    return varies ? std::optional(variable) : std::nullopt;
  }
  // Each case moves on to the one before it in the list. If the switch is a guard, no case may move to a later one, so
  // that the loop ends.
  const bool must_end = loop_tests_.way_out(block).has_value();
  for (size_t place = 1; must_end && place < open.size(); ++place)
    if (!is_own(place))
      return std::nullopt;
  values_.set_in(before_cycle(analysis_, block), variable, labels.back());
  for (size_t place = must_end ? 1 : 0; place < open.size(); ++place) {
    if (!is_own(place) && place + 1 != open.size())
      continue;
    const BlockId arm = target(place);
    values_.set_in(arm, variable, labels[(place + open.size() - 1) % open.size()]);
    // A branch within the case may choose another state.
    if (const auto inside = analysis_.dominators.dominated(arm).subspan(1); is_own(place) && !inside.empty()) {
      const uint32_t label = labels[choices_.below(must_end ? place : open.size())];
      values_.set_in(choices_.pick(inside), variable, label);
    }
  }
  if (!must_end && choices_.one_in(2))
    locals_.set_on_the_way(block, variable, choices_.pick(labels));
  return variable;
}

/// For a branch that a chain of tests can take over, an edge to a block that has no other predecessor.
std::optional<uint32_t> Conditions::edge_to_arm(BlockId block) const {
  if (!loop_tests_.is_open_branch(block) || links_.contains(block))
    return std::nullopt;
  for (const uint32_t edge : {0, 1})
    if (analysis_.graph.predecessors(analysis_.graph.successors(block)[edge]).size() == 1 &&
        loop_tests_.way_out(block) != edge)
      return edge;
  return std::nullopt;
}

/// Makes `if (s == 0) ... else if (s == 1) ...` of branches in a cycle. Each arm moves on to the next state, and only
/// the last `else` may be a way out, so a lane gets there in the end.
void Conditions::plan_chain(BlockId first) {
  std::vector<std::pair<BlockId, uint32_t>> tests;
  BlockId rest = first;
  while (const auto edge = edge_to_arm(rest)) {
    if (rest != first && analysis_.graph.predecessors(rest).size() != 1)
      break;
    tests.emplace_back(rest, *edge);
    const bool is_guard = loop_tests_.way_out(rest).has_value();
    rest = analysis_.graph.successors(rest)[1 - *edge];
    if (is_guard || rest == first)
      break;
  }
  const auto stays = [&](const auto& test) {
    return analysis_.cycles.contains(*analysis_.cycles.innermost(first),
                                     analysis_.graph.successors(test.first)[test.second]);
  };
  if (tests.size() < 2 || !std::ranges::all_of(tests, stays) || !choices_.percent(swarm_.state_percent))
    return;
  const ValueId variable = values_.declare(Type::I32);
  values_.set_in(before_cycle(analysis_, first), variable, 0);
  for (uint32_t label = 0; const auto& [block, edge] : tests) {
    links_.emplace(block, Link{variable, label++, edge});
    values_.set_in(analysis_.graph.successors(block)[edge], variable, label);
  }
  if (analysis_.graph.predecessors(rest).size() == 1 && !loop_tests_.way_out(tests.back().first))
    values_.set_in(rest, variable, choices_.below(tests.size()));
}

void Conditions::plan() {
  loop_tests_.plan();
  for (const BlockId block : analysis_.reachable())
    if (swarm_.state_percent != 0 && swarm_.caution == 0 && analysis_.cycles.innermost(block))
      plan_chain(block);
}

} // namespace ravel::fuzzers
