#include "fuzzers/generators/floats.h"

#include "ir/floats.h"

#include <cmath>
#include <limits>

namespace ravel::fuzzers {
namespace {

using ir::Op;
using ir::Term;
using ir::Type;
using ir::TypeKind;
using ir::ValueId;

bool is_ieee(const Values& values) { return values.swarm().has(ir::Feature::Ieee); }
Term number(Values& values, Type type, double value) {
  return values.term(values.constant(type, ir::float_bits(value, type)));
}

/// The number of bits in the whole numbers that exact floats start as.
uint32_t starting_bits(Type type) { return bit_width(type) == 16 ? 3 : 5; }

/// The words of a float's own width, if the target has them and they are not to be avoided.
std::optional<Type> bits_type(const Values& values, Type type) {
  const Type word = *ir::integer_type(bit_width(type));
  const bool allowed = features_of(word).subset_of(values.swarm().limits.features) &&
                       (word != Type::I64 || values.swarm().allows(ir::Shape::I64));
  return allowed ? std::optional(word) : std::nullopt;
}

/// A float from 1/8 to 2 with the sign and the fraction of these words, which have its width.
Term with_moderate_exponent(Term words, Type type) {
  const uint64_t eighth = ir::float_bits(0.125, type);
  const uint64_t varying = ir::float_bits(2, type) - eighth - 1;
  return ((words & (sign_bit(type) | varying)) | eighth).to(Op::Bitcast, type);
}

/// An operand that may be multiplied.
Term factor(Values& values, Type type, bool uniform) {
  if (is_ieee(values))
    return values.term(values.operand(type, uniform));
  return values.term(words_to_float(values, values.operand(with_element(type, Type::I32), uniform), type));
}

/// An operand that may be added, chosen or compared.
Term addend(Values& values, Type type, bool uniform) {
  const bool careful = values.swarm().caution > 0 || (bit_width(type) == 16 && !values.choices().one_in(3));
  return careful ? factor(values, type, uniform) : values.term(values.operand(type, uniform));
}

Term other_operand(Values& values, Type type, bool uniform, Term (*make)(Values&, Type, bool)) {
  return values.choices().one_in(3) ? values.term(values.any_constant(type)) : make(values, type, uniform);
}

/// Sometimes negates a value or takes its absolute value. Backends fold those ops into the instruction that reads the
/// result.
Term modified(Values& values, Term value) {
  const uint32_t form = values.choices().below(10);
  return form == 0   ? value.with(Op::FNeg)
         : form == 1 ? value.with(Op::FAbs)
         : form == 2 ? value.with(Op::FAbs).with(Op::FNeg)
                     : value;
}

Term product(Values& values, Type type, bool uniform) {
  Choices& choices = values.choices();
  const Term a = modified(values, factor(values, type, uniform));
  const Term b = other_operand(values, type, uniform, factor);
  const uint32_t form = choices.below(is_ieee(values) ? 6 : 4);
  if (form == 4)
    return a.with(Op::FDiv, {b});
  if (form == 5)
    return (choices.one_in(4) ? a : a.with(Op::FAbs)).with(Op::FSqrt);
  if (form < 2)
    return a.with(Op::FMul, {b});
  const Term c = modified(values, other_operand(values, type, uniform, addend));
  return form == 2 ? a.with(Op::Fma, {b, c}) : a.with(Op::FMul, {b}).with(Op::FAdd, {c});
}

Term extreme(Values& values, Type type, bool uniform) {
  Choices& choices = values.choices();
  const Term a = modified(values, addend(values, type, uniform));
  const uint32_t form = choices.below(4);
  if (form == 0) {
    const bool unit = choices.one_in(2);
    const Term above = a.with(Op::FMax, {number(values, type, unit ? 0 : -2)});
    return above.with(Op::FMin, {number(values, type, unit ? 1 : 3)});
  }
  const Term b = other_operand(values, type, uniform, addend);
  if (form == 1)
    return a.with(choices.one_in(2) ? Op::FLt : Op::FLe, {b}).select(a, b);
  const Term first = a.with(choices.one_in(2) ? Op::FMin : Op::FMax, {b});
  if (form == 2)
    return first;
  const Term c = addend(values, type, uniform);
  return first.with(choices.one_in(2) ? Op::FMin : Op::FMax, {c});
}

} // namespace

ValueId float_constant(Values& values, Type type) {
  Choices& choices = values.choices();
  // The first values in the list are those that an AMDGPU instruction can hold inline.
  constexpr std::array exact{1.0, 2.0, 4.0, -1.0, -2.0, -4.0, 3.0, -3.0, 0.0, 0.5, -0.5, 1.5};
  constexpr std::array rounded{0.1,  -0.7, 1e3,      255.0,     3.14159,
                               -0.0, 1e30, HUGE_VAL, -HUGE_VAL, std::numeric_limits<double>::quiet_NaN()};
  if (is_ieee(values) && choices.one_in(4))
    return number(values, type, choices.pick(std::span(rounded).first(choices.one_in(3) ? rounded.size() : 5))).id;
  return number(values, type, choices.pick(std::span(exact).first(bit_width(type) == 16 ? 9 : exact.size()))).id;
}

ValueId float_expression(Values& values, Type type, bool uniform) {
  Choices& choices = values.choices();
  const uint32_t form = choices.below(10);
  if (form < 3)
    return modified(values, product(values, type, uniform)).id;
  if (form < 5)
    return extreme(values, type, uniform).id;
  if (const Type other = with_element(type, choices.pick(values.swarm().scalars(TypeKind::Float)));
      form < 7 && other != type) {
    // Only the smallest exact floats fit the narrowest type.
    const bool narrows = !is_ieee(values) && bit_width(type) == 16;
    const Term source =
        narrows ? factor(values, type, uniform).to(Op::FConvert, other) : product(values, other, uniform);
    return source.to(Op::FConvert, type).id;
  }
  const Term a = modified(values, addend(values, type, uniform));
  if (form < 8)
    return a.with(choices.pick(std::array{Op::FFloor, Op::FCeil, Op::FTrunc, Op::FRound})).id;
  const Term b = modified(values, other_operand(values, type, uniform, addend));
  return a.with(choices.one_in(2) ? Op::FAdd : Op::FSub, {b}).id;
}

ValueId float_relation(Values& values, Type type, bool uniform) {
  Choices& choices = values.choices();
  const Term a = modified(values, choices.one_in(4) ? product(values, type, uniform) : addend(values, type, uniform));
  const Term b = other_operand(values, type, uniform, addend);
  const Term holds = a.with(choices.pick(std::array{Op::FLt, Op::FLt, Op::FLe, Op::FLe, Op::FEq, Op::FNe}), {b});
  // The opposite of an ordered compare is an unordered one.
  return choices.one_in(3) ? (~holds).id : holds.id;
}

ValueId float_test(Values& values, ValueId word, Type type, uint32_t chance) {
  const Term drawn = (values.term(word) >> 27).to(Op::UToF, type);
  const Term bound = number(values, type, chance);
  return values.choices().one_in(2) ? drawn.with(Op::FLt, {bound}).id : (~bound.with(Op::FLe, {drawn})).id;
}

ValueId words_to_float(Values& values, ValueId words, Type type) {
  Choices& choices = values.choices();
  const Term word = values.term(words);
  const bool is_signed = !choices.one_in(3);
  const Op extension = is_signed ? Op::SExt : Op::ZExt;
  const Op conversion = is_signed ? Op::SToF : Op::UToF;
  if (is_ieee(values) && !choices.one_in(3)) {
    if (const auto bits = bits_type(values, type); bits && choices.percent(70)) {
      const Term wide = word.resized(*bits);
      return with_moderate_exponent(wide.width() > 32 ? wide.with(Op::Mul, golden_ratio) : wide, type).id;
    }
    const Term sized = word.resized(
        bit_width(type) == 16 ? Type::I32 : choices.pick(values.swarm().scalars(TypeKind::Word)), extension);
    return (bit_width(type) == 16 ? sized.with(is_signed ? Op::AShr : Op::LShr, 20)
            : sized.width() > 32  ? sized.with(Op::Mul, golden_ratio)
                                  : sized)
        .to(conversion, type)
        .id;
  }
  const uint32_t bits = starting_bits(type);
  const Term small = is_signed ? (word << (32 - bits)).with(Op::AShr, 32 - bits) : word & ((1U << (bits - 1)) - 1);
  const Term whole =
      small.resized(choices.pick(values.swarm().scalars(TypeKind::Word)), extension).to(conversion, type);
  return bit_width(type) > 16 && choices.one_in(3) ? whole.with(Op::FMul, {number(values, type, 0.5)}).id : whole.id;
}

ValueId without_nan(Values& values, ValueId value) {
  const Term real = values.term(value);
  const Term ordered = real.with(Op::FEq, {real});
  return ordered.select(real, number(values, real.type(), 7)).id;
}

ValueId float_to_words(Values& values, ValueId value) {
  Choices& choices = values.choices();
  const Term real = values.term(value);
  const Type type = real.type();
  if (const auto bits = bits_type(values, type); is_ieee(values) && bits && choices.percent(70))
    return values.op(Op::Bitcast, with_element(type, *bits), {without_nan(values, value)});
  // Multiplying by 4 moves the fraction's bits before the point, so that the conversion keeps them.
  const Term whole = bit_width(type) == 16 ? real : real.with(Op::FMul, {number(values, type, 4)});
  const Type word = choices.pick(values.swarm().scalars(TypeKind::Word));
  const bool holds_it = is_ieee(values) || bit_width(word) >= bit_width(type) || bit_width(word) >= 32;
  const Type result = with_element(type, holds_it ? word : Type::I32);
  return choices.one_in(4) ? whole.with(Op::FAbs).to(Op::FToU, result).id : whole.to(Op::FToS, result).id;
}

} // namespace ravel::fuzzers
