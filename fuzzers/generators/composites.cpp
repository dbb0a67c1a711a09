#include "fuzzers/generators/composites.h"

#include "fuzzers/generators/floats.h"

namespace ravel::fuzzers {
namespace {

using ir::Op;
using ir::Type;
using ir::TypeKind;
using ir::ValueId;

template <class Make>
ValueId compose(Values& values, Type type, Make make) {
  std::vector<ValueId> members(length(type));
  for (uint32_t n = 0; n < members.size(); ++n)
    members[n] = make(member(type, n), n);
  return values.op(Op::Compose, type, std::move(members));
}

ValueId extract(Values& values, ValueId whole, uint32_t position) {
  return values.op(Op::Extract, member(values.type(whole), position), {whole}, position);
}

/// The scalar word that has the size of a vector of words, if the case may have it.
std::optional<Type> packed_type(const Swarm& swarm, Type type) {
  const auto packed =
      kind(type) == TypeKind::Word && is_vector(type) ? ir::integer_type(8 * byte_size(type)) : std::nullopt;
  return packed && features_of(*packed).subset_of(swarm.features) ? packed : std::nullopt;
}

ValueId shuffle(Values& values, Type type, bool uniform) {
  Choices& choices = values.choices();
  const Type source = choices.one_in(3) ? ir::vector_of(element(type), choices.between(2, ir::max_members)) : type;
  const ValueId first = values.operand(source, uniform);
  const ValueId second = choices.one_in(3) ? values.any_constant(source) : values.operand(source, uniform);
  uint64_t picks = 0;
  for (uint32_t n = 0; n < length(type); ++n)
    picks = (picks << 4) | choices.below(size_t{2} * length(source));
  return values.op(Op::Shuffle, type, {first, second}, picks);
}

/// An `i32` that changes when any member does.
ValueId fold(Values& values, ValueId whole) {
  ValueId total = values.convert(extract(values, whole, 0), Type::I32);
  const bool sums = values.choices().one_in(4);
  for (uint32_t n = 1; n < length(values.type(whole)); ++n) {
    const ValueId word = values.convert(extract(values, whole, n), Type::I32);
    total = values.op(Op::Add, Type::I32, {sums ? total : values.op(Op::Mul, total, 257), word});
  }
  return total;
}

} // namespace

ValueId constant_composite(Values& values, Type type) {
  if (is_aggregate(type) && values.choices().one_in(3))
    return values.constant(type, 0);
  return compose(values, type, [&](Type part, uint32_t) { return values.any_constant(part); });
}

ValueId fresh_composite(Values& values, Type type, bool uniform) {
  if (const auto packed = packed_type(values.swarm(), type); packed && !values.choices().one_in(3))
    return values.op(Op::Bitcast, type, {values.fresh(*packed, uniform)});
  return compose(values, type, [&](Type part, uint32_t) { return values.fresh(part, uniform); });
}

ValueId composite_expression(Values& values, Type type, bool uniform) {
  Choices& choices = values.choices();
  const uint32_t form = choices.below(is_vector(type) ? 7 : 3);
  if (form == 0)
    return compose(values, type, [&](Type part, uint32_t) {
      return choices.one_in(4) ? values.any_constant(part) : values.operand(part, uniform);
    });
  if (form >= 5)
    return shuffle(values, type, uniform);
  if (const Type other = choices.pick(values.swarm().types); form == 4 && other != type && is_vector(other))
    return values.convert(values.operand(other, uniform), type);
  const ValueId whole = choices.one_in(5) ? values.any_constant(type) : values.operand(type, uniform);
  const uint32_t position = choices.below(length(type));
  const ValueId part =
      choices.one_in(4) ? values.any_constant(member(type, position)) : values.operand(member(type, position), uniform);
  if (form < 3)
    return values.op(Op::Insert, type, {whole, part}, position);
  return values.op(Op::InsertAt, type, {whole, part, values.data(uniform || choices.one_in(3))});
}

ValueId any_member(Values& values, ValueId whole, bool uniform) {
  const Type type = values.type(whole);
  if (is_vector(type) && values.choices().one_in(3))
    return values.op(Op::ExtractAt, element(type), {whole, values.data(uniform || values.choices().one_in(3))});
  return extract(values, whole, values.choices().below(length(type)));
}

ValueId convert_composite(Values& values, ValueId value, Type to) {
  Choices& choices = values.choices();
  const Type from = values.type(value);
  if (kind(from) == TypeKind::Word && kind(to) == TypeKind::Word) {
    if (byte_size(from) == byte_size(to))
      return values.op(Op::Bitcast, to, {value});
    if (length(from) == length(to))
      return values.term(value).resized(element(to), choices.one_in(2) ? Op::ZExt : Op::SExt).id;
  }
  if (is_vector(from) && kind(from) == TypeKind::Float)
    return values.convert(float_to_words(values, value), to);
  if (is_vector(to) && kind(to) == TypeKind::Float)
    return words_to_float(values, values.convert(value, with_element(to, Type::I32)), to);
  if (const auto packed = packed_type(values.swarm(), from); packed && choices.one_in(2))
    return values.convert(values.op(Op::Bitcast, *packed, {value}), to);
  if (!is_scalar(from))
    return values.convert(fold(values, value), to);
  const ValueId word = values.convert(value, Type::I32);
  return compose(values, to, [&](Type part, uint32_t n) {
    return values.convert(n == 0 ? word : values.op(Op::LShr, word, uint64_t{8} * n), part);
  });
}

void mix_aggregate(Values& values, ValueId variable, ValueId value) {
  const uint32_t count = length(values.type(variable));
  const uint32_t surely = values.choices().below(count);
  for (uint32_t n = 0; n < count; ++n) {
    if (n != surely && values.choices().one_in(2))
      continue;
    const ValueId part = extract(values, variable, n);
    values.mix(part, extract(values, value, n));
    values.assign(variable, Op::Insert, {variable, part}, n);
  }
}

} // namespace ravel::fuzzers
