#include "fuzzers/generators/values.h"

#include "ir/edit.h"

#include <algorithm>

namespace ravel::fuzzers {

using ir::Op;
using ir::Type;
using ir::ValueId;

Values::Values(ir::Function& function, const Swarm& swarm, InputPlan& plan, bool reads_ids, Choices& choices)
    : function_(function), swarm_(swarm), plan_(plan), reads_ids_(reads_ids), choices_(choices),
      offers_at_end_(function.blocks.size()) {}

void Values::enter(ir::BlockId block, ir::BlockId dominator, bool stay_empty) {
  for (size_t type = 0; type < offers_.size(); ++type) {
    offers_at_end_[entered_][type] = static_cast<uint32_t>(offers_[type].size());
    offers_[type].resize(offers_at_end_[dominator][type]);
  }
  block_ = entered_ = block;
  stay_empty_ = stay_empty;
}

ValueId Values::op(Op op, Type result, std::vector<ValueId> operands, uint64_t immediate) {
  return ir::append(function_, block_, op, result, std::move(operands), immediate);
}

ValueId Values::op(Op op, ValueId value, uint64_t bits) {
  return this->op(op, type(value), {value, constant(type(value), bits)});
}

void Values::assign(ValueId variable, Op op, std::vector<ValueId> operands) {
  function_.blocks[block_].instructions.push_back({op, {variable}, std::move(operands)});
}

void Values::assign(ValueId variable, Op op, uint64_t bits) {
  assign(variable, op, {variable, constant(type(variable), bits)});
}

ValueId Values::constant(Type type, uint64_t bits) {
  bits &= ir::bit_mask(type);
  if (!swarm_.hoist_constants && !stay_empty_)
    return op(Op::Const, type, {}, bits);
  const auto [place, is_new] = hoisted_.try_emplace({type, bits});
  if (is_new)
    place->second = ir::append_constant(function_, ir::entry_block, type, bits);
  return place->second;
}

ValueId Values::any_constant(Type type) {
  if (type == Type::Ref)
    return op(Op::Box, type, {any_constant(Type::I32)});
  // Small numbers fit in an instruction, and the others are where widths and signs go wrong.
  const uint64_t top = ir::bit_mask(type) / 2;
  const std::array<uint64_t, 8> corners{0, ~uint64_t{0}, top, top + 1, 0xff, 0xffff, 0xffffff, 0xffffffff};
  const uint32_t kind = choices_.below(8);
  return constant(type, kind < 4 ? choices_.between(1, 64) : kind == 4 ? choices_.pick(corners) : choices_.bits64());
}

ValueId Values::copy(ValueId value) { return op(Op::Copy, type(value), {value}, choices_.below(ir::copy_spellings)); }

ValueId Values::convert(ValueId value, Type to) {
  const Type from = type(value);
  if (from == to)
    return value;
  if (from == Type::Ref)
    return convert(op(Op::Unbox, Type::I32, {value}), to);
  if (to == Type::Ref)
    return op(Op::Box, to, {convert(value, Type::I32)});
  if (from == Type::I1 && choices_.one_in(2))
    return op(Op::Select, to, {value, constant(to, choices_.between(65, 999)), any_constant(to)});
  if (ir::bit_width(from) < ir::bit_width(to))
    return op(choices_.one_in(2) ? Op::ZExt : Op::SExt, to, {value});
  if (from == Type::I64)
    value = op(Op::Add, from, {value, op(Op::LShr, value, 32)});
  return op(Op::Trunc, to, {value});
}

ValueId Values::compare(Op op, ValueId a, ValueId b, bool negate) {
  if (!negate)
    return this->op(op, Type::I1, {a, b});
  return op == Op::Eq ? this->op(Op::Ne, Type::I1, {a, b})
                      : this->op(op == Op::ULt ? Op::ULe : Op::SLe, Type::I1, {b, a});
}

ValueId Values::input(bool uniform, Word word) {
  return op(uniform ? Op::Input : Op::LaneInput, Type::I32, {}, plan_.reserve(uniform, word, choices_));
}

ValueId Values::source(bool uniform) {
  if (!reads_ids_ || !choices_.percent(uniform || swarm_.ids == IdUse::DeepCallee ? 60 : 20))
    return input(uniform);
  const Op id_op = uniform || choices_.one_in(4) ? Op::GroupId : Op::LaneId;
  const ValueId id = op(id_op, Type::I32, {}, choices_.weighted(std::array{2U, 1U, 1U}));
  // Most ids are 0 in some dimension, so a word is added that tells lanes apart anyway.
  return op(Op::Add, Type::I32, {op(Op::Mul, id, 0x9e3779b1), input(uniform)});
}

ValueId Values::data(bool uniform) {
  for (uint32_t tries = 0; tries < 3 && !variables_.empty(); ++tries)
    if (const Value variable = choices_.pick(variables_);
        variable.uniform == uniform && type(variable.id) == Type::I32 && variable.id != hidden_)
      return variable.id;
  return uniform || variables_.empty() || variables_[0].id == hidden_ ? source(uniform) : variables_[0].id;
}

ValueId Values::test(ValueId word, bool uniform, uint32_t chance) {
  const bool negate = choices_.one_in(2);
  if (negate)
    chance = certain - chance;
  const uint32_t form = chance < 11 || chance > 21 ? choices_.below(3) : choices_.below(8);
  if (form == 0)
    return compare(Op::ULt, word, constant(Type::I32, chance << 27), negate);
  if (form == 1)
    return compare(Op::SLt, word, constant(Type::I32, (chance << 27) + 0x80000000), negate);
  if (form == 2) {
    const uint32_t shift = choices_.below(24);
    const ValueId field = op(Op::And, word, (certain - 1) << shift);
    return compare(Op::ULt, field, constant(Type::I32, chance << shift), negate);
  }
  if (form == 3)
    return op(Op::Trunc, Type::I1, {choices_.one_in(4) ? word : op(Op::LShr, word, choices_.between(1, 31))});
  if (form < 6) {
    const ValueId bit = op(Op::And, word, 1U << choices_.below(32));
    return compare(Op::Eq, bit, constant(Type::I32, 0), negate);
  }
  ValueId other = choices_.one_in(2) ? data(uniform) : word;
  if (other == word)
    other = source(uniform || choices_.one_in(4));
  if (swarm_.uses(Type::I64) && choices_.one_in(3)) {
    word = op(Op::Mul, convert(word, Type::I64), golden_ratio);
    other = op(Op::Shl, convert(other, Type::I64), 32);
  }
  return compare(form == 6 ? Op::ULt : Op::SLt, word, other, negate);
}

std::optional<ValueId> Values::existing(Type type, bool uniform) {
  const std::vector<Value>& offers = offers_[std::to_underlying(type)];
  for (uint32_t tries = 0; tries < 4 && !variables_.empty(); ++tries) {
    // Recent offers come from nearby, such as the loop that has just been left.
    const size_t recent = std::min<size_t>(offers.size(), choices_.one_in(4) ? 64 : 4);
    const Value value = recent != 0 && choices_.percent(60) ? offers[offers.size() - 1 - choices_.below(recent)]
                                                            : choices_.pick(variables_);
    if (this->type(value.id) == type && (value.uniform || !uniform) && value.id != hidden_)
      return value.id;
  }
  return std::nullopt;
}

ValueId Values::operand(Type type, bool uniform) {
  if (choices_.percent(type == Type::I1 ? 20 + swarm_.reuse_percent : 75))
    if (const auto value = existing(type, uniform))
      return *value;
  return type == Type::I1 ? test(data(uniform), uniform) : convert(source(uniform || choices_.one_in(4)), type);
}

ValueId Values::expression(Type type, bool uniform, uint32_t depth) {
  if (type == Type::I1 && choices_.percent(70))
    return test(data(uniform), uniform);
  const Recipe recipe = choices_.pick(swarm_.recipes[std::to_underlying(type)]);
  const ir::OpInfo& info = ir::info(recipe.op);
  std::vector<ValueId> operands;
  for (ir::Slot slot : std::span(info.operands).first(info.operand_count())) {
    const Type wanted = slot == ir::Slot::T     ? recipe.t
                        : slot == ir::Slot::I1  ? Type::I1
                        : slot == ir::Slot::Ref ? Type::Ref
                                                : Type::I32;
    if (!operands.empty() && wanted != Type::I1 && choices_.percent(45))
      operands.push_back(any_constant(wanted));
    else
      operands.push_back(depth > 0 && choices_.one_in(4) ? expression(wanted, uniform, depth - 1)
                                                         : operand(wanted, uniform));
  }
  // Most ops give a constant, or their operand, when both are the same.
  if (const size_t count = operands.size(); count >= 2 && operands[count - 1] == operands[count - 2])
    operands.back() = any_constant(recipe.t);
  return recipe.op == Op::Copy ? copy(operands[0]) : op(recipe.op, type, std::move(operands));
}

ValueId Values::change_for(Value variable, Type type) {
  hidden_ = variable.id;
  const ValueId change = expression(type, variable.uniform);
  hidden_.reset();
  return change;
}

void Values::offer(Value value) { offers_[std::to_underlying(type(value.id))].push_back(value); }

void Values::absorb(Value value) {
  Value variable = choices_.pick(variables_);
  const Type wanted = type(variable.id);
  const bool holds_it = wanted == type(value.id) ? wanted != Type::Ref : wanted == Type::I32 || wanted == Type::I64;
  if (!holds_it || (variable.uniform && !value.uniform))
    variable = variables_[0];
  const ValueId converted = convert(value.id, type(variable.id));
  const Op mix = type(variable.id) == Type::I1 ? Op::Xor : choices_.pick(std::array{Op::Add, Op::Sub, Op::Xor});
  if (converted != variable.id)
    assign(variable.id, mix, {variable.id, converted});
}

void Values::hash(ValueId value) {
  const ValueId word = convert(value, Type::I32);
  const ValueId variable = variables_[0].id;
  assign(variable, Op::Add, {op(Op::Mul, variable, 33), word});
}

} // namespace ravel::fuzzers
