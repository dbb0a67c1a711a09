#include "fuzzers/generators/conditions.h"

#include "ir/floats.h"

#include <algorithm>
#include <bit>

namespace ravel::fuzzers {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::ValueId;

namespace {

/// Converts a small `i32` to the same number in another word or float type.
ValueId same_number(ir::Term word, Type type) {
  return kind(type) == ir::TypeKind::Float ? word.to(Op::SToF, type).id : word.resized(type).id;
}

} // namespace

/// Whether lanes may take an edge, which they may if they can still return after it. In a block that no lane gets to,
/// any edge will do.
bool Conditions::may_take(BlockId block, size_t edge) const {
  return !routes_.can_return[block] || routes_.can_return[analysis_.graph.successors(block)[edge]];
}

/// The weight of an edge. It grows with the number of blocks that a lane misses if it takes another edge, so an early
/// return is seldom taken.
uint32_t Conditions::appeal(BlockId block, size_t edge) const {
  const auto targets = analysis_.graph.successors(block);
  const BlockId target = targets[edge];
  uint32_t shortest = routes_.ahead[target];
  for (BlockId other : targets)
    shortest = std::min(shortest, routes_.ahead[other]);
  const bool only_way = analysis_.graph.predecessors(target).size() == 1 && analysis_.dominators.reachable(target);
  const size_t behind_it = only_way ? analysis_.dominators.dominated(target).size() : 0;
  return 3 + std::max(routes_.ahead[target] - shortest, static_cast<uint32_t>(behind_it));
}

/// A condition that comes out the same for all lanes, though no compiler can tell.
ValueId Conditions::known(bool truth, bool uniform) {
  const uint32_t pinned = choices_.pick(std::array{0U, 5U, 0xfffffff0U});
  const uint32_t bound = pinned + choices_.below(3) - 1;
  const Op op = choices_.pick(std::array{Op::Eq, Op::ULt, Op::SLt});
  // An unsigned compare with 0 would fold.
  const uint32_t other = op == Op::ULt && bound == 0 ? 1 : bound;
  const bool holds = ir::info(op).compute({.bits = {pinned, other}}) != 0;
  const ValueId word = values_.input(uniform, {pinned, 0});
  return values_.compare(op, word, values_.constant(Type::I32, other), holds != truth);
}

ValueId Conditions::free(BlockId block, bool uniform, uint32_t chance) {
  const bool balanced = is_balanced(chance);
  const bool reachable = analysis_.dominators.reachable(block);
  if (reachable && ends_short_circuit(block) && choices_.percent(swarm_.short_circuit_percent))
    return *merged(block, uniform, chance);
  std::optional<ValueId> related;
  switch (static_cast<Condition>(choices_.weighted(swarm_.condition_weights))) {
  case Condition::Input:
    break;
  case Condition::Data:
    if (swarm_.rich() && balanced && choices_.percent(40))
      return values_.any_relation(uniform);
    return values_.test(values_.data(uniform), uniform, chance);
  case Condition::Flag:
    if (const auto flag = values_.existing(Type::I1, uniform); flag && balanced)
      return *flag;
    break;
  case Condition::Combined: {
    const ValueId first = values_.operand(Type::I1, uniform);
    const ValueId second = values_.test(values_.source(uniform), uniform);
    return values_.op(balanced ? Op::Xor : chance < even_chance ? Op::And : Op::Or, Type::I1, {first, second});
  }
  case Condition::LaneId:
    if (!uniform && values_.reads_ids()) {
      const ValueId id = values_.op(Op::LaneId, Type::I32);
      return values_.compare(Op::ULt, id, values_.constant(Type::I32, choices_.between(1, 5)), chance > even_chance);
    }
    break;
  case Condition::Constant:
    return values_.constant(Type::I1, chance > even_chance ? 1 : 0);
  case Condition::Local:
    related = reachable ? locals_.test(block, uniform, chance) : std::nullopt;
    break;
  case Condition::Small:
    return locals_.test_small(block, uniform, chance);
  case Condition::Merged:
    related = reachable ? merged(block, uniform, chance) : std::nullopt;
    break;
  case Condition::Repeated:
    related = reachable && balanced ? repeated(block, uniform) : std::nullopt;
    break;
  }
  if (related)
    return *related;
  return swarm_.sparse ? locals_.test_small(block, uniform, chance)
                       : values_.test(values_.source(uniform), uniform, chance);
}

/// Makes a new variable for a loop's guard, which starts at an input word or 0. It mostly starts afresh each time that
/// the cycle is entered.
ValueId Conditions::counter(BlockId block, bool uniform, std::optional<Word> start, Type type) {
  values_.write_to(swarm_.caution == 0 && choices_.percent(65) ? before_cycle(analysis_, block) : ir::entry_block);
  ValueId variable{};
  if (!start)
    variable = values_.op(Op::Const, Type::I32);
  else if (uniform && start->base != 0 && choices_.one_in(4))
    variable = values_.op(Op::Const, Type::I32, {}, start->base + (choices_.below(8) & start->mask));
  else
    variable = values_.input(uniform, *start);
  variable = same_number(values_.term(variable), type);
  values_.write_to(block);
  values_.offer({variable, uniform});
  return variable;
}

ValueId Conditions::count(Guard kind, BlockId block, bool uniform, Word trips, bool negate) {
  const Type drawn = swarm_.rich() && swarm_.caution == 0 ? element(choices_.pick(swarm_.types)) : Type::I32;
  const Type type = is_number(drawn) ? drawn : Type::I32;
  const bool real = ir::kind(type) == ir::TypeKind::Float;
  const uint64_t one = real ? ir::float_bits(1, type) : 1;
  if (kind == Guard::CountDown) {
    const ValueId left = counter(block, uniform, trips, type);
    values_.assign(left, real ? Op::FSub : Op::Sub, one);
    return values_.compare(real ? Op::FLt : Op::SLt, values_.constant(type, 0), left, negate);
  }
  const ValueId done = counter(block, uniform, std::nullopt, type);
  values_.assign(done, real ? Op::FAdd : Op::Add, one);
  // A uniform count against a lane's own bound: lanes leave with different values of it.
  values_.offer({done, true});
  const Op op = real ? Op::FLt : choices_.one_in(2) ? Op::ULt : Op::SLt;
  return values_.compare(op, done, same_number(values_.term(values_.input(uniform, trips)), type), negate);
}

ValueId Conditions::bounded_guard(Guard kind, BlockId block, bool uniform, bool negate) {
  const bool brief = swarm_.caution > 0 || analysis_.cycles[*analysis_.cycles.innermost(block)].depth > 1;
  // All lanes share a uniform count, so it starts high enough to let them go round.
  const Word trips{uniform ? 2U : 1U, brief ? (uniform ? 1U : 3U) : choices_.pick(std::array{3U, 3U, 7U})};
  if (kind == Guard::CountDown || kind == Guard::CountUp)
    return count(kind, block, uniform, trips, negate);
  if (kind == Guard::BitStream) {
    const ValueId stream = counter(block, uniform, Word{0, brief ? 0xffU : 0xffffU});
    const ValueId digit = values_.op(Op::And, stream, 3);
    values_.assign(stream, Op::LShr, 2);
    return values_.compare(Op::Eq, digit, values_.constant(Type::I32, 0), !negate);
  }
  const ValueId rest = counter(block, uniform, Word{uniform ? 4U : 0U, brief ? 0xfU : 0x3fU});
  values_.assign(rest, Op::LShr, choices_.between(1, 2));
  return values_.compare(Op::Eq, rest, values_.constant(Type::I32, 0), !negate);
}

/// Writes a guard: a condition that is true while the lane may stay in its cycle, and turns false in the end, so that
/// the lane takes the block's way out. `negate` gives the opposite.
ValueId Conditions::guard(BlockId block, bool uniform, bool negate) {
  if (swarm_.caution == max_caution)
    return known(negate, uniform);
  const auto chance = [&](uint32_t to_stay) { return negate ? certain - to_stay : to_stay; };
  const auto kinds = std::span(swarm_.guard_weights).first(swarm_.caution == 0 ? guard_kinds : bounded_guard_kinds);
  const auto kind = static_cast<Guard>(choices_.weighted(kinds));
  if (kind == Guard::Stirred) {
    const ValueId state = uniform ? counter(block, uniform, Word{}) : values_.data(uniform);
    values_.assign(state, Op::Add, {values_.op(Op::Mul, state, 0x2c9277b5), values_.constant(Type::I32, 0xac564b05)});
    return values_.compare(Op::ULt, state, values_.constant(Type::I32, 0xa0000000), negate);
  }
  if (kind == Guard::Table) {
    const ValueId cursor = counter(block, uniform, Word{});
    values_.assign(cursor, Op::Add, 1);
    const ValueId entry = values_.op(Op::InputAt, Type::I32, {cursor});
    return values_.test(values_.op(Op::Mul, values_.op(Op::Xor, Type::I32, {entry, values_.input(true)}), 0x9e3779b1),
                        uniform, chance(18));
  }
  if (kind == Guard::Free)
    return free(block, uniform, chance(10));
  const ValueId bounded = bounded_guard(kind, block, uniform, negate);
  if (!choices_.one_in(5))
    return bounded;
  const ValueId also = values_.test(values_.data(uniform), uniform, chance(26));
  return values_.op(negate ? Op::Or : Op::And, Type::I1, {bounded, also});
}

ValueId Conditions::branch(BlockId block, bool uniform) {
  written_[block] = {draw_branch(block, uniform), uniform};
  return written_[block]->id;
}

ValueId Conditions::draw_branch(BlockId block, bool uniform) {
  if (const auto planned = loop_tests_.condition(block, uniform))
    return *planned;
  if (const auto link = links_.find(block); link != links_.end()) {
    const auto [variable, label, edge] = link->second;
    return values_.compare(Op::Eq, variable, values_.constant(Type::I32, label), edge != 0);
  }
  if (!may_take(block, 0) || !may_take(block, 1)) {
    if (swarm_.condition_weights[std::to_underlying(Condition::Constant)] != 0 && choices_.one_in(4))
      return values_.constant(Type::I1, may_take(block, 0) ? 1 : 0);
    return known(may_take(block, 0), uniform);
  }
  if (const auto way_out = loop_tests_.way_out(block))
    return guard(block, uniform, *way_out == 0);
  const uint32_t first = appeal(block, 0);
  const uint32_t second = appeal(block, 1);
  // All lanes go one way here, so it had better be the way that leads to more.
  if (uniform && !analysis_.cycles.innermost(block) && first != second && choices_.percent(swarm_.sparse ? 40 : 75))
    return known(first > second, uniform);
  return free(block, uniform, std::clamp<uint32_t>(uint64_t{certain} * first / (first + second), 1, certain - 1));
}

ValueId Conditions::selector(BlockId block, bool uniform, std::vector<uint32_t>& case_values) {
  // The selector is first worked out as a position in `open`, the edges that lanes may take. The first of those is one
  // that they can always take.
  std::vector<uint32_t> open;
  std::vector<uint32_t> closed;
  for (uint32_t edge = 0; edge < analysis_.graph.successors(block).size(); ++edge)
    (may_take(block, edge) ? open : closed).push_back(edge);
  choices_.shuffle(open);
  const auto way_out = loop_tests_.way_out(block);
  std::swap(open[0], way_out ? *std::ranges::find(open, *way_out)
                             : *std::ranges::max_element(open, {}, [&](uint32_t edge) { return appeal(block, edge); }));

  // Dense values become tables and range checks, and sparse ones trees of compares.
  const uint32_t odds = swarm_.sparse ? 12 : 4;
  const uint32_t stride = choices_.one_in(odds) ? choices_.pick(std::array{2U, 3U, 101U, 0x01000193U}) : 1;
  const uint32_t offset = choices_.one_in(odds) ? choices_.pick(std::array{1U, 100U, 0xfffffffeU, 0x7ffffffeU}) : 0;
  case_values.resize(open.size() + closed.size() - 1);
  const auto number = [&](std::span<const uint32_t> edges, size_t first) {
    std::vector<uint32_t> labels;
    for (const uint32_t edge : edges) {
      labels.push_back(offset + (stride * static_cast<uint32_t>(first + labels.size())));
      if (edge != 0)
        case_values[edge - 1] = labels.back();
    }
    return labels;
  };
  const std::vector<uint32_t> labels = number(open, 0);
  number(closed, std::bit_ceil(open.size()));
  if (open.size() > 1 && swarm_.caution == 0 && analysis_.dominators.reachable(block) &&
      choices_.percent(swarm_.state_percent))
    if (const auto variable = state(block, open, labels))
      return *variable;

  ValueId place = draw_place(block, uniform, static_cast<uint32_t>(open.size() - 1), !closed.empty());
  if (stride != 1)
    place = values_.op(Op::Mul, place, stride);
  return offset == 0 ? place : values_.op(Op::Add, place, offset);
}

/// Writes the code that picks a position among a switch's open edges: a number from 0 to `last`, or a little above it
/// if the default edge is open.
ValueId Conditions::draw_place(BlockId block, bool uniform, uint32_t last, bool has_closed) {
  if (last == 0 || (uniform && !analysis_.cycles.innermost(block) && choices_.percent(60)))
    return values_.input(uniform, {0, 0});
  const uint32_t mask = std::bit_ceil(last + 1) - 1;
  ValueId place{};
  if (swarm_.sparse && choices_.one_in(2)) {
    place = values_.input(uniform, {0, mask});
  } else {
    const ValueId word = choices_.one_in(2) ? values_.data(uniform) : values_.source(uniform);
    place = values_.op(Op::And, values_.op(Op::LShr, word, choices_.between(1, 24)), mask);
  }
  if (!may_take(block, 0))
    place = values_.op(Op::UMin, place, last);
  if (loop_tests_.way_out(block))
    place = values_.op(Op::Select, Type::I32, {guard(block, uniform, false), place, values_.constant(Type::I32, 0)});
  // An input that is 0 is added, or a compiler could prove that the closed edges, which no lane may take, are never
  // taken.
  return has_closed ? values_.op(Op::Add, Type::I32, {place, values_.input(uniform, {0, 0})}) : place;
}

} // namespace ravel::fuzzers
