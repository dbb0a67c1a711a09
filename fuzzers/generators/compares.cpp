// How `Values` makes an `i1` of other values.

#include "fuzzers/generators/composites.h"
#include "fuzzers/generators/floats.h"
#include "fuzzers/generators/values.h"

namespace ravel::fuzzers {

using ir::Op;
using ir::Type;
using ir::TypeKind;
using ir::ValueId;

ValueId Values::compare(Op op, ValueId a, ValueId b, bool negate) {
  if (!negate)
    return this->op(op, Type::I1, {a, b});
  return op == Op::Eq ? this->op(Op::Ne, Type::I1, {a, b})
                      : this->op(op == Op::ULt   ? Op::ULe
                                 : op == Op::SLt ? Op::SLe
                                                 : Op::FLe,
                                 Type::I1, {b, a});
}

std::optional<ValueId> Values::rich_test(ValueId word, uint32_t chance) {
  const Type type = element(choices_.pick(swarm_.types));
  if (kind(type) == TypeKind::Float)
    return float_test(*this, word, type, chance);
  if (kind(type) != TypeKind::Word || bit_width(type) >= 32)
    return std::nullopt;
  const ir::Term part = (term(word) >> (uint64_t{8} * choices_.below(5 - (bit_width(type) / 8)))).resized(type);
  const uint64_t bound = uint64_t{chance} << (bit_width(type) - 5);
  return choices_.one_in(2) ? part.with(Op::ULt, bound).id : part.with(Op::SLt, bound + sign_bit(type)).id;
}

ValueId Values::test(ValueId word, bool uniform, uint32_t chance) {
  if (swarm_.rich() && choices_.percent(40))
    if (const auto flag = rich_test(word, chance))
      return *flag;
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

ValueId Values::relation(Type type, bool uniform) {
  if (kind(type) == TypeKind::Float)
    return float_relation(*this, type, uniform);
  std::vector<Op> compares;
  for (const ir::OpInfo& row : ir::op_table())
    if (row.result == ir::Slot::Mask && swarm_.has(row.op) && admits(row.types, type))
      compares.push_back(row.op);
  const Op compare = choices_.pick(compares);
  const ValueId first = operand(type, uniform);
  const ValueId second = choices_.one_in(3) ? any_constant(type) : operand(type, uniform);
  return term(first).with(compare, {term(second == first ? fresh(type, uniform) : second)}).id;
}

ValueId Values::any_relation(bool uniform) {
  const Type type = choices_.pick(swarm_.types);
  const bool compares = is_number(type) || admits(ir::TypeClass::Ordered, type);
  const ValueId mask = relation(compares ? type : Type::I32, uniform);
  return is_scalar(this->type(mask)) ? mask : any_member(*this, mask, uniform);
}

} // namespace ravel::fuzzers
