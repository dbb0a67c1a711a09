#include "fuzzers/generators/values.h"

#include "fuzzers/generators/composites.h"
#include "fuzzers/generators/floats.h"
#include "fuzzers/generators/idioms.h"
#include "fuzzers/generators/plain_copies.h"
#include "fuzzers/generators/pointers.h"
#include "ir/edit.h"

#include <algorithm>

namespace ravel::fuzzers {

using ir::Op;
using ir::Type;
using ir::TypeKind;
using ir::ValueId;

Values::Values(ir::Function& function, const Swarm& swarm, InputPlan& plan, bool reads_ids, Choices& choices)
    : function_(function), swarm_(swarm), plan_(plan), reads_ids_(reads_ids), choices_(choices),
      offers_at_end_(function.blocks.size()) {}

void Values::enter(ir::BlockId block, ir::BlockId dominator, bool stay_empty) {
  offers_at_end_[entered_] = offered_.size();
  for (; offered_.size() > offers_at_end_[dominator]; offered_.pop_back())
    offers_[offered_.back()].pop_back();
  block_ = entered_ = block;
  stay_empty_ = stay_empty;
}

ValueId Values::op(Op op, Type result, std::vector<ValueId> operands, uint64_t immediate) {
  return ir::append(function_, block_, op, result, std::move(operands), immediate);
}

ValueId Values::op(Op op, ValueId value, uint64_t bits) {
  return this->op(op, type(value), {value, constant(type(value), bits)});
}

void Values::effect(Op op, std::vector<ValueId> operands, uint64_t immediate) {
  function_.blocks[block_].instructions.push_back({op, {}, std::move(operands), immediate});
}

void Values::assign(ValueId variable, Op op, std::vector<ValueId> operands, uint64_t immediate) {
  function_.blocks[block_].instructions.push_back({op, {variable}, std::move(operands), immediate});
}

void Values::assign(ValueId variable, Op op, uint64_t bits) {
  assign(variable, op, {variable, constant(type(variable), bits)});
}

void Values::set_in(ir::BlockId block, ValueId variable, uint64_t bits) {
  function_.blocks[block].instructions.push_back({Op::Const, {variable}, {}, bits});
}

void Values::move(ValueId variable, ValueId value) { assign(variable, Op::Copy, {value}, plain_copy); }

ValueId Values::constant(Type type, uint64_t bits) {
  bits &= ir::bit_mask(type);
  if (!swarm_.hoist_constants && (!stay_empty_ || swarm_.sparse))
    return op(Op::Const, type, {}, bits);
  const auto [place, is_new] = hoisted_.try_emplace({type, bits});
  if (is_new)
    place->second = ir::append_constant(function_, ir::entry_block, type, bits);
  return place->second;
}

ValueId Values::any_constant(Type type) {
  if (type == Type::Ref)
    return op(Op::Box, type, {any_constant(Type::I32)});
  if (is_aggregate(type) || (is_vector(type) && choices_.one_in(2)))
    return constant_composite(*this, type);
  if (kind(type) == TypeKind::Float)
    return float_constant(*this, type);
  if (kind(type) == TypeKind::Pointer)
    return pointer_constant(*this, type);
  if (swarm_.rich() && choices_.one_in(3))
    return constant(type, telling_bits(type, choices_));
  // Small numbers fit in an instruction, and the others are where widths and signs go wrong.
  const uint64_t top = ir::bit_mask(type) / 2;
  const std::array<uint64_t, 8> corners{0, ~uint64_t{0}, top, top + 1, 0xff, 0xffff, 0xffffff, 0xffffffff};
  const uint32_t form = choices_.below(8);
  return constant(type, form < 4 ? choices_.between(1, 64) : form == 4 ? choices_.pick(corners) : choices_.bits64());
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
  if (!is_scalar(from) || !is_scalar(to))
    return convert_composite(*this, value, to);
  if (kind(from) == TypeKind::Pointer)
    return convert(read_through(*this, value), to);
  if (kind(from) == TypeKind::Float)
    return convert(float_to_words(*this, value), to);
  if (kind(to) == TypeKind::Pointer)
    return word_to_pointer(*this, convert(value, Type::I32), to);
  if (kind(to) == TypeKind::Float)
    return words_to_float(*this, convert(value, Type::I32), to);
  if (from == Type::I1 && choices_.one_in(swarm_.sparse ? 6 : 2))
    return op(Op::Select, to, {value, constant(to, choices_.between(65, 999)), any_constant(to)});
  if (ir::bit_width(from) < ir::bit_width(to))
    return op(choices_.one_in(2) ? Op::ZExt : Op::SExt, to, {value});
  if (from == Type::I64)
    value = op(Op::Add, from, {value, op(Op::LShr, value, 32)});
  if (to != Type::I1 && bit_width(to) < 32 && choices_.one_in(2))
    value = op(Op::Xor, from, {value, op(Op::LShr, value, bit_width(from) / 2)});
  return op(Op::Trunc, to, {value});
}

ValueId Values::input(bool uniform, Word word) {
  return op(uniform ? Op::Input : Op::LaneInput, Type::I32, {}, plan_.reserve(uniform, word, choices_));
}

ValueId Values::input_at(ValueId position) {
  plan_.least_uniform = std::max(plan_.least_uniform, 8U);
  return op(Op::InputAt, Type::I32, {position});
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

std::optional<ValueId> Values::existing(Type type, bool uniform) {
  const std::vector<Value>& offers = offers_[type];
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
  if (type == Type::I1)
    return test(data(uniform), uniform);
  if (swarm_.rich() && choices_.percent(60))
    return fresh(type, uniform);
  return convert(source(uniform || choices_.one_in(4)), type);
}

ValueId Values::fresh(Type type, bool uniform) {
  if (swarm_.has(ir::Feature::Pointers) && kind(type) == TypeKind::Word && choices_.one_in(3))
    return read_anywhere(*this, type, uniform);
  if (!is_scalar(type))
    return fresh_composite(*this, type, uniform);
  const auto word = [&] { return term(input(uniform || choices_.one_in(5), {.edgy = true})); };
  if (kind(type) != TypeKind::Word)
    return convert(word().id, type);
  const ir::Term low = word().resized(type);
  return bit_width(type) <= 32 ? low.id : (low | (word().resized(type) << 32)).id;
}

std::optional<ValueId> Values::rich_expression(Type type, bool uniform) {
  // The recipes of these types only choose between values, or copy one.
  const bool has_own = kind(type) != TypeKind::Word && type != Type::I1 && type != Type::Ref;
  if (has_own && !swarm_.recipes.at(type).empty() && choices_.one_in(4))
    return std::nullopt;
  if (is_aggregate(type) || (is_vector(type) && choices_.percent(35)))
    return composite_expression(*this, type, uniform);
  if (kind(type) == TypeKind::Float)
    return float_expression(*this, type, uniform);
  if (kind(type) == TypeKind::Pointer)
    return pointer_expression(*this, type, uniform);
  if (kind(type) == TypeKind::Flag && is_vector(type))
    return relation(with_element(type, choices_.pick(swarm_.scalars(TypeKind::Word))), uniform);
  if (type == Type::I1 && choices_.percent(30))
    return any_relation(uniform);
  if (kind(type) == TypeKind::Word && choices_.percent(swarm_.idiom_percent))
    return idiom(*this, type, uniform);
  // Otherwise the types that have few variables would be computed on too seldom.
  if (const Type other = choices_.pick(swarm_.types);
      type == Type::I32 && other != type && other != Type::I1 && other != Type::Ref)
    return convert(expression(other, uniform, 0), type);
  return std::nullopt;
}

ValueId Values::expression(Type type, bool uniform, uint32_t depth) {
  if (const auto value = swarm_.rich() && swarm_.uses(type) ? rich_expression(type, uniform) : std::nullopt)
    return *value;
  if (type == Type::I1 && choices_.percent(70))
    return test(data(uniform), uniform);
  return swarm_.uses(type) ? from_recipe(type, uniform, depth) : operand(type, uniform);
}

ValueId Values::from_recipe(Type type, bool uniform, uint32_t depth) {
  const Recipe recipe = choices_.pick(swarm_.recipes.at(type));
  const ir::OpInfo& info = ir::info(recipe.op);
  std::vector<ValueId> operands;
  for (ir::Slot slot : std::span(info.operands).first(info.operand_count())) {
    const Type wanted = slot == ir::Slot::T           ? recipe.t
                        : slot == ir::Slot::Condition ? Type::I1
                        : slot == ir::Slot::Ref       ? Type::Ref
                                                      : Type::I32;
    if (slot == ir::Slot::Condition && is_vector(type) && is_number(type) && choices_.one_in(2))
      operands.push_back(relation(type, uniform));
    else if (!operands.empty() && wanted != Type::I1 && choices_.percent(45))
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

void Values::offer(Value value) { offers_[offered_.emplace_back(type(value.id))].push_back(value); }

void Values::mix(ValueId variable, ValueId value) {
  const Type wanted = type(variable);
  if (is_aggregate(wanted))
    return mix_aggregate(*this, variable, value);
  if (kind(wanted) == TypeKind::Pointer) {
    // What the old pointer led to is mixed into the hash first, since the pointer itself may be lost.
    hash(variable);
    return assign(variable, Op::Select, {test(data(false), false, 8), variable, value});
  }
  const Op how = kind(wanted) == TypeKind::Flag    ? Op::Xor
                 : kind(wanted) == TypeKind::Float ? choices_.pick(std::array{Op::FAdd, Op::FSub})
                                                   : choices_.pick(std::array{Op::Add, Op::Sub, Op::Xor});
  assign(variable, how, {variable, value});
}

void Values::absorb(Value value) {
  Value variable = choices_.pick(variables_);
  const Type wanted = type(variable.id);
  const bool holds_it = wanted == type(value.id) ? wanted != Type::Ref : wanted == Type::I32 || wanted == Type::I64;
  if (!holds_it || (variable.uniform && !value.uniform))
    variable = variables_[0];
  const ValueId converted = convert(value.id, type(variable.id));
  if (converted != variable.id)
    mix(variable.id, converted);
}

void Values::hash(ValueId value) {
  const ValueId word = convert(value, Type::I32);
  const ValueId variable = variables_[0].id;
  assign(variable, Op::Add, {op(Op::Mul, variable, 33), word});
}

} // namespace ravel::fuzzers
