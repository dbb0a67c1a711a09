#include "fuzzers/generators/locals.h"

#include <algorithm>

namespace ravel::fuzzers {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::ValueId;

namespace {

constexpr uint32_t states = 4;
constexpr Word small_word{0, 7};

} // namespace

void Locals::declare(bool all_uniform) {
  const Swarm& swarm = values_.swarm();
  if (swarm.locals == 0)
    return;
  const auto draw_uniform = [&] { return choices_.percent(all_uniform ? 60 : swarm.uniform_percent); };
  for (uint32_t i = choices_.between(1, 2 + std::min(swarm.blocks / 8, 4U)); i > 0; --i) {
    const bool uniform = draw_uniform();
    small_inputs_.push_back({values_.input(uniform, small_word), uniform});
  }
  // A small function gets few locals, since it would leave most of them as they began.
  const auto most = static_cast<uint32_t>(std::min<size_t>(swarm.locals, 1 + (analysis_.graph.size() / 3)));
  for (uint32_t i = choices_.between((most + 1) / 2, most); i > 0; --i) {
    const auto kind = static_cast<Kind>(choices_.weighted(swarm.local_weights));
    declare_one(kind, kind == Kind::State || draw_uniform());
  }
}

void Locals::declare_one(Kind kind, bool uniform) {
  const Type drawn = choices_.one_in(3) ? choices_.pick(values_.swarm().types) : Type::I32;
  const Type type = kind == Kind::Flag ? Type::I1 : kind == Kind::State || drawn == Type::I1 ? Type::I32 : drawn;
  Local local{values_.declare(type), uniform, kind, kind != Kind::Number && choices_.one_in(4) ? 1U : 0U};
  if (kind != Kind::Number)
    values_.set(local.id, local.initial);
  else if (type != Type::I32)
    values_.move(local.id, choices_.one_in(2) ? values_.any_constant(type) : values_.operand(type, uniform));
  else if (choices_.percent(65))
    values_.set(local.id, choices_.one_in(2) ? 0 : small_number());
  else
    values_.move(local.id, values_.input(uniform, small_word));
  locals_.push_back(local);
  values_.offer({local.id, uniform});
}

void Locals::adopt(ValueId parameter) {
  const Type type = values_.type(parameter);
  locals_.push_back({values_.declare(type), false, type == Type::I1 ? Kind::Flag : Kind::Number});
  values_.move(locals_.back().id, parameter);
}

std::optional<Locals::Local> Locals::find(Type type, bool uniform, std::optional<ValueId> except) {
  std::vector<Local> fitting;
  for (const Local& local : locals_)
    if (values_.type(local.id) == type && (local.uniform || !uniform) && local.id != except)
      fitting.push_back(local);
  return fitting.empty() ? std::nullopt : std::optional(choices_.pick(fitting));
}

std::optional<ValueId> Locals::pick(Type type) {
  const std::optional<Local> local = find(type, false);
  return local ? std::optional(local->id) : std::nullopt;
}

bool Locals::receive(ValueId value) {
  const std::optional<Local> local = find(values_.type(value), false);
  if (!local || local->uniform)
    return false;
  values_.move(local->id, value);
  return true;
}

std::optional<ValueId> Locals::counter(BlockId block) {
  // After its loop a counter is read less often, and only the last few counters are read at all.
  const bool after = choices_.one_in(4);
  std::vector<ValueId> readable;
  for (const Counter& counter : counters_)
    if (analysis_.cycles.contains(*analysis_.cycles.innermost(counter.test), block) ||
        (after && analysis_.dominators.dominates(counter.test, block)))
      readable.push_back(counter.id);
  if (readable.empty())
    return std::nullopt;
  return choices_.pick(std::span(readable).last(std::min<size_t>(readable.size(), 3)));
}

ValueId Locals::small_input(bool uniform) {
  const Value input = choices_.pick(small_inputs_);
  return (input.uniform || !uniform) && !choices_.one_in(4) ? input.id : values_.input(uniform, small_word);
}

/// Draws from so few numbers that two paths often assign the same one, and a test often names it.
uint32_t Locals::small_number() {
  return choices_.percent(70) ? choices_.below(states) : choices_.one_in(8) ? ~0U : choices_.between(states, 99);
}

ValueId Locals::number(BlockId block, bool uniform) {
  if (const auto local = choices_.percent(60) ? find(Type::I32, uniform) : std::nullopt)
    return local->id;
  if (const auto count = choices_.percent(70) ? counter(block) : std::nullopt)
    return *count;
  return small_input(uniform);
}

ValueId Locals::compare_numbers(BlockId block, ValueId first, bool uniform) {
  ValueId second = choices_.one_in(3) ? number(block, uniform) : first;
  const Op op = choices_.pick(std::array{Op::Eq, Op::SLt, Op::SLt, Op::ULt});
  if (second == first)
    second = values_.constant(Type::I32, choices_.below(states) + (op == Op::Eq ? 0 : 1));
  return values_.compare(op, first, second, choices_.one_in(2));
}

ValueId Locals::load(BlockId block, bool uniform) {
  if (choices_.one_in(2))
    return values_.input(uniform, choices_.one_in(2) ? small_word : Word{});
  const std::optional<ValueId> count = counter(block);
  return values_.input_at(count ? *count : number(block, uniform));
}

void Locals::assign_number(BlockId block, const Local& local) {
  const bool uniform = local.uniform;
  const bool has_array = values_.swarm().array_words != 0 && !values_.swarm().has(ir::Feature::Pointers);
  const uint32_t form = choices_.below(has_array && !uniform ? 12 : 10);
  if (form < 3)
    return values_.move(local.id, load(block, uniform));
  if (form < 5) {
    const Op op = choices_.one_in(4) ? Op::Sub : Op::Add;
    return values_.assign(local.id, op, choices_.between(1, 3));
  }
  if (form == 5)
    return values_.move(local.id, number(block, uniform));
  if (form == 6) {
    const ValueId condition = test_small(block, uniform, even_chance);
    const ValueId chosen = number(block, uniform);
    return values_.assign(local.id, Op::Select, {condition, chosen, values_.constant(Type::I32, small_number())});
  }
  if (form < 10) {
    const ValueId first = choices_.one_in(2) ? local.id : number(block, uniform);
    ValueId second = choices_.percent(60) ? number(block, uniform) : first;
    if (second == first)
      second = values_.constant(Type::I32, choices_.between(1, 7));
    const Op op = choices_.pick(std::array{Op::Add, Op::Add, Op::Add, Op::Sub, Op::Mul, Op::Xor, Op::And, Op::Or});
    return values_.assign(local.id, op, {first, second});
  }
  const ValueId place = choices_.one_in(2) ? values_.constant(Type::I32, choices_.below(2)) : number(block, false);
  if (form == 10)
    values_.assign(local.id, Op::Load, {place});
  else
    values_.effect(Op::Store, {place, local.id});
}

void Locals::assign_flag(BlockId block, const Local& local) {
  const uint32_t form = choices_.below(4);
  if (form == 0)
    return values_.assign(local.id, Op::Not, std::vector{local.id});
  const ValueId condition = choices_.one_in(2) ? test_small(block, local.uniform, even_chance)
                                               : compare_numbers(block, number(block, local.uniform), local.uniform);
  if (form == 1)
    values_.assign(local.id, choices_.one_in(2) ? Op::And : Op::Or, {local.id, condition});
  else
    values_.move(local.id, condition);
}

void Locals::assign_other(const Local& local) {
  const Type type = values_.type(local.id);
  values_.move(local.id, choices_.one_in(3) ? values_.any_constant(type) : values_.expression(type, local.uniform, 0));
}

void Locals::write_statement(BlockId block) {
  const Local local = choices_.pick(locals_);
  const Type type = values_.type(local.id);
  auto use = static_cast<LocalUse>(choices_.weighted(values_.swarm().local_use_weights));
  // Outside the arm of a branch, a constant would mostly wipe out what the paths so far have left.
  const auto sources = analysis_.graph.predecessors(block);
  const bool in_arm = sources.size() == 1 && analysis_.graph.successors(sources[0]).size() > 1;
  if (!in_arm && (use == LocalUse::SetConstant || local.kind != Kind::Number) && choices_.percent(70))
    use = local.kind == Kind::Number && choices_.one_in(2) ? LocalUse::Compute : LocalUse::Read;
  if (use == LocalUse::Read)
    return show(local, values_.swarm().observation >= Observation::SomeEmits && values_.swarm().caution == 0 &&
                           values_.swarm().blocks < 100);
  if (local.kind == Kind::State)
    return values_.set(local.id, choices_.below(states));
  if (const auto other = use == LocalUse::Copy ? find(type, local.uniform, local.id) : std::nullopt) {
    const ValueId old = values_.declare(type);
    values_.move(old, local.id);
    values_.move(local.id, other->id);
    if (other->uniform == local.uniform && other->kind == local.kind && choices_.one_in(4))
      values_.move(other->id, old);
  } else if (type != Type::I32 && type != Type::I1) {
    assign_other(local);
  } else if (use != LocalUse::Compute) {
    values_.set(local.id, type == Type::I1 ? local.initial ^ (choices_.one_in(3) ? 0 : 1) : small_number());
  } else if (type == Type::I1) {
    assign_flag(block, local);
  } else {
    assign_number(block, local);
  }
}

void Locals::show(const Local& local, bool emit) {
  if (emit && admits(ir::TypeClass::ScalarInteger, values_.type(local.id)))
    values_.effect(Op::Emit, {local.id});
  else
    values_.hash(local.id);
}

void Locals::show_all(bool emit) {
  // Some flags are not shown, since a pass can remove a flag only if nothing but branches reads it.
  for (const Local& local : locals_)
    if (choices_.percent(local.kind == Kind::Number ? 97 : 70))
      show(local, emit);
}

bool Locals::set_on_the_way(BlockId block, ValueId variable, uint64_t bits) {
  std::optional<BlockId> place;
  BlockId earlier = block;
  for (uint32_t steps = 0; steps < 12 && earlier != ir::entry_block && (!place || choices_.percent(60)); ++steps) {
    const BlockId from = choices_.pick(analysis_.graph.predecessors(earlier));
    if (!analysis_.dominators.reachable(from))
      continue;
    earlier = from;
    if (!analysis_.dominators.dominates(earlier, block))
      place = earlier;
  }
  if (place)
    values_.set_in(*place, variable, bits);
  return place.has_value();
}

std::optional<ValueId> Locals::test(BlockId block, bool uniform, uint32_t chance) {
  std::optional<Local> local = find(choices_.one_in(2) ? Type::I1 : Type::I32, uniform);
  if (!local)
    local = find(choices_.one_in(2) ? Type::I1 : Type::I32, uniform);
  if (!local)
    return std::nullopt;
  const uint32_t turned = local->kind == Kind::Flag ? local->initial ^ 1 : choices_.between(1, states - 1);
  // Where no path can change its outcome, the test is still worth a place now and then, since a pass should fold it.
  if (!set_on_the_way(block, local->id, turned) && !choices_.one_in(6))
    return std::nullopt;
  const bool likely = is_balanced(chance) ? choices_.one_in(2) : chance > even_chance;
  if (local->kind == Kind::Flag) {
    const bool direct = likely == (local->initial != 0) || (is_balanced(chance) && choices_.one_in(2));
    return direct ? local->id : values_.op(Op::Not, Type::I1, {local->id});
  }
  if (local->kind == Kind::Number && is_balanced(chance) && choices_.percent(70))
    return compare_numbers(block, local->id, uniform);
  const ValueId condition = values_.compare(Op::Eq, local->id, values_.constant(Type::I32, turned), likely);
  // The arm for one state moves on to another.
  if (const auto targets = analysis_.graph.successors(block); local->kind == Kind::State && targets.size() == 2)
    values_.set_in(targets[likely ? 1 : 0], local->id, (turned + choices_.between(1, 2)) % states);
  return condition;
}

ValueId Locals::test_small(BlockId block, bool uniform, uint32_t chance) {
  const bool negate = choices_.one_in(2);
  const uint32_t eighths = std::clamp(((negate ? certain - chance : chance) + 2) / 4, 1U, 7U);
  const std::optional<ValueId> count = choices_.percent(60) ? counter(block) : std::nullopt;
  if (count && choices_.one_in(3))
    return values_.compare(Op::Eq, *count, values_.constant(Type::I32, choices_.below(3)), chance > even_chance);
  ValueId word = small_input(uniform);
  if (count && is_balanced(chance) && choices_.one_in(2))
    return values_.compare(choices_.one_in(2) ? Op::Eq : Op::SLt, *count, word, negate);
  if (count)
    word = values_.op(Op::And, values_.op(Op::Add, Type::I32, {word, *count}), small_word.mask);
  if (eighths <= 2 || (eighths <= 4 && choices_.one_in(4)))
    return values_.compare(Op::Eq, word, values_.constant(Type::I32, choices_.below(states)), negate);
  if (is_balanced(chance) && choices_.one_in(4)) {
    const ValueId bit = values_.op(Op::And, word, 1U << choices_.below(3));
    return values_.compare(Op::Eq, bit, values_.constant(Type::I32, 0), negate);
  }
  const Op op = choices_.one_in(2) ? Op::SLt : Op::ULt;
  return values_.compare(op, word, values_.constant(Type::I32, eighths), negate);
}

} // namespace ravel::fuzzers
