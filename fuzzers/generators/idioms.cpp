#include "fuzzers/generators/idioms.h"

#include <algorithm>
#include <map>

namespace ravel::fuzzers {
namespace {

using ir::Op;
using ir::Term;
using ir::Type;

uint64_t low_ones(uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// Draws a number of bits below `width`. It is mostly a whole number of bytes, since hardware has instructions for
/// those, or else one bit off that.
uint32_t draw_width(uint32_t width, Choices& choices) {
  if (width == 8 || choices.one_in(5))
    return choices.between(1, width - 1);
  const uint32_t bytes = choices.between(1, std::min((width / 8) - 1, 4U));
  return (8 * bytes) + choices.pick(std::array{0, 0, 0, 0, 1, -1});
}

class Idioms {
public:
  Idioms(Values& values, Type type, bool uniform)
      : values_(values), choices_(values.choices()), swarm_(values.swarm()), type_(type), width_(bit_width(type)),
        uniform_(uniform), signed_(choices_.one_in(2)) {}

  Term draw() {
    constexpr std::array forms{&Idioms::narrow_operation,
                               &Idioms::narrow_operation,
                               &Idioms::narrow_operation,
                               &Idioms::detour,
                               &Idioms::detour,
                               &Idioms::unpack,
                               &Idioms::pack,
                               &Idioms::dot_product,
                               &Idioms::carry_chain,
                               &Idioms::clamp,
                               &Idioms::difference,
                               &Idioms::average,
                               &Idioms::rotation,
                               &Idioms::logic,
                               &Idioms::chain};
    return (this->*choices_.pick(forms))();
  }

private:
  Term operand() {
    return values_.term(choices_.one_in(3) ? values_.operand(type_, uniform_) : values_.fresh(type_, uniform_));
  }
  Term operand_or_constant() { return choices_.one_in(3) ? values_.term(values_.any_constant(type_)) : operand(); }
  Op shift_right() const { return signed_ ? Op::AShr : Op::LShr; }
  Op extension() const { return signed_ ? Op::SExt : Op::ZExt; }
  Op least() const { return signed_ ? Op::SMin : Op::UMin; }
  Op most() const { return signed_ ? Op::SMax : Op::UMax; }

  /// Draws one of the ops on two words that the swarm has. It first draws a feature, so that one with few ops is not
  /// crowded out by one with many. The basic ops count as one feature.
  Op binary_op() {
    std::map<ir::Features, std::vector<Op>> groups;
    for (const ir::OpInfo& row : ir::op_table())
      if (row.operand_count() == 2 && row.result == ir::Slot::T && row.operands[1] == ir::Slot::T &&
          row.compute != nullptr && swarm_.has(row.op))
        groups[row.features].push_back(row.op);
    return choices_.pick(std::next(groups.begin(), choices_.below(groups.size()))->second);
  }

  /// `count` bits of a value from `offset` on, spelled in one of the usual ways.
  Term field(Term whole, uint32_t offset, uint32_t count) {
    if (offset + count == width_)
      return whole.with(shift_right(), offset);
    const auto narrow = ir::integer_type(count);
    const uint32_t form = choices_.below(3);
    if (form == 0 && swarm_.has(Op::UField)) {
      const Term start = whole.constant(offset);
      return whole.with(signed_ ? Op::SField : Op::UField, {start, whole.constant(count)});
    }
    if (form != 0 && narrow && features_of(*narrow).subset_of(swarm_.features))
      return (offset == 0 ? whole : whole >> offset).resized(*narrow).resized(element(type_), extension());
    if (signed_)
      return (whole << (width_ - offset - count)).with(Op::AShr, width_ - count);
    return (offset == 0 ? whole : whole >> offset) & low_ones(count);
  }

  /// Makes a value that a compiler can prove to fit in `count` bits.
  Term narrow(uint32_t count) {
    const Term whole = operand();
    return field(whole, choices_.percent(60) ? width_ - count : 0, count);
  }

  /// The width of the pieces that a word is cut into.
  uint32_t piece_width() { return width_ > 16 && choices_.one_in(3) ? 16 : width_ > 8 ? 8 : 4; }

  Term narrow_operation() {
    const uint32_t count = draw_width(width_, choices_);
    const Term a = narrow(count);
    const Term b = choices_.one_in(6) ? values_.term(values_.any_constant(type_))
                                      : narrow(choices_.one_in(4) ? draw_width(width_, choices_) : count);
    // The operands cost more than the op, and people also use them twice, as for a quotient and its remainder.
    Term total = a.with(choices_.one_in(4) ? Op::Mul : binary_op(), {b});
    for (uint32_t n = choices_.below(4); n > 0; --n) {
      const Term next = choices_.one_in(2) ? a.with(binary_op(), {b}) : b.with(binary_op(), {a});
      total.id = (choices_.one_in(2) ? total + next : total ^ next).id;
    }
    return total;
  }

  /// An operation in another width, as C's promotions and casts make.
  Term detour() {
    const Type other = choices_.pick(swarm_.scalars(ir::TypeKind::Word));
    Term value = operand().resized(other, extension());
    for (uint32_t n = choices_.between(1, 2); n > 0; --n) {
      if (choices_.one_in(2)) {
        const Op shift = choices_.pick(std::array{Op::Shl, Op::LShr, Op::AShr});
        value.id = value.with(shift, draw_width(value.width(), choices_)).id;
        continue;
      }
      const Term second =
          choices_.one_in(3) ? values_.term(values_.any_constant(value.type())) : operand().resized(other, extension());
      value.id = value.with(binary_op(), {second}).id;
    }
    return value.resized(element(type_), choices_.one_in(2) ? Op::ZExt : Op::SExt);
  }

  Term unpack() {
    const uint32_t count = piece_width();
    const Term whole = operand();
    const Term piece = field(whole, count * choices_.below(width_ / count), count);
    const Term other = operand_or_constant();
    return piece.with(binary_op(), {other});
  }

  Term pack() {
    const uint32_t count = piece_width();
    const std::array sources{operand(), operand()};
    const Op join = choices_.pick(std::array{Op::Or, Op::Or, Op::Or, Op::Xor, Op::Add});
    signed_ = signed_ && choices_.one_in(4);
    std::optional<Term> packed;
    for (uint32_t at = 0; at < std::min(width_, 4 * count); at += count) {
      if (packed && choices_.one_in(6))
        continue;
      const Term source = choices_.pick(sources);
      const Term piece = field(source, count * choices_.below(width_ / count), count);
      packed.emplace(packed ? packed->with(join, {piece << at}) : piece);
    }
    return *packed;
  }

  /// Sums the products, or the distances, of two words' pieces.
  Term dot_product() {
    const uint32_t count = piece_width();
    const std::array sources{operand(), operand()};
    const bool distances = choices_.one_in(4);
    const bool mixed = choices_.one_in(4);
    Term sum = operand_or_constant();
    for (uint32_t at = 0; at < std::min(width_, 4 * count); at += count) {
      const Term a = field(sources[0], at, count);
      signed_ ^= mixed;
      const Term b = field(sources[1], choices_.one_in(8) ? count * choices_.below(width_ / count) : at, count);
      signed_ ^= mixed;
      sum.id = (sum + (distances ? distance(a, b) : a * b)).id;
    }
    return sum;
  }

  /// The high word of a sum or a difference of two words each, with the low one mixed in.
  Term carry_chain() {
    const Op op = choices_.one_in(2) ? Op::Add : Op::Sub;
    const Term a = operand();
    const Term b = operand_or_constant();
    std::optional<Term> carry;
    if (swarm_.has(Op::UAddOverflow))
      carry.emplace(a.with(op == Op::Add ? (signed_ ? Op::SAddOverflow : Op::UAddOverflow)
                                         : (signed_ ? Op::SSubOverflow : Op::USubOverflow),
                           {b}));
    const Term low = a.with(op, {b});
    if (!carry)
      carry.emplace(op == Op::Add ? low.with(Op::ULt, {a}) : a.with(Op::ULt, {b}));
    const Term c = operand();
    const Term high = c.with(op, {operand_or_constant()});
    return high.with(op, {carry->resized(element(type_), choices_.one_in(5) ? Op::SExt : Op::ZExt)}) ^ low;
  }

  Term clamp() {
    const uint32_t count = draw_width(width_, choices_);
    const Term value = choices_.one_in(2) ? narrow_operation() : operand().with(shift_right(), choices_.below(width_));
    const uint64_t top = low_ones(count - (choices_.one_in(2) ? 1 : 0));
    const Term high = choices_.one_in(5) ? operand() : value.constant(top);
    const Term low =
        choices_.one_in(5) ? operand() : value.constant(signed_ && choices_.one_in(2) ? ~top : choices_.below(2));
    return choices_.one_in(2) ? value.with(most(), {low}).with(least(), {high})
                              : value.with(least(), {high}).with(most(), {low});
  }

  Term distance(Term a, Term b) {
    if (swarm_.has(Op::Abs) && choices_.one_in(2))
      return (a - b).with(Op::Abs);
    const Term larger = a.with(most(), {b});
    return larger - a.with(least(), {b});
  }

  Term difference() {
    const Term a = operand();
    const Term b = operand_or_constant();
    if (choices_.one_in(2))
      return distance(a, b);
    const Term less = a.with(signed_ ? Op::SLt : Op::ULt, {b});
    const Term otherwise = a - b;
    return less.select(choices_.one_in(2) ? b - a : a.constant(0), otherwise);
  }

  Term average() {
    const Term a = operand();
    const Term b = operand();
    const Term half = (a ^ b).with(shift_right(), 1);
    return choices_.one_in(2) ? (a & b) + half : (a | b) - half;
  }

  Term rotation() {
    const Term a = operand();
    const Term b = choices_.one_in(2) ? a : operand();
    const Term count = choices_.one_in(2) ? a.constant(draw_width(width_, choices_)) : operand();
    if (swarm_.has(Op::FShl) && choices_.one_in(2))
      return a.with(choices_.one_in(2) ? Op::FShl : Op::FShr, {b, count});
    const Term upper = a << count;
    return upper | (b >> (a.constant(width_) - count));
  }

  /// A tree of logic on three values, such as a choice of bits or a majority.
  Term logic() {
    std::vector<Term> nodes{operand(), operand(), operand_or_constant()};
    for (uint32_t n = choices_.between(2, 5); n > 0; --n) {
      const Term first = choices_.one_in(4) ? ~nodes.back() : nodes.back();
      const Term second = nodes[choices_.below(nodes.size() - 1)];
      nodes.push_back(first.with(choices_.pick(std::array{Op::And, Op::Or, Op::Xor}), {second}));
    }
    return nodes.back();
  }

  /// Two or three ops in a row, which hardware may have as one.
  Term chain() {
    Term value = operand();
    for (uint32_t n = choices_.between(2, 3); n > 0; --n) {
      const Term other = choices_.one_in(5)
                             ? values_.term(values_.relation(type_, uniform_)).resized(element(type_), extension())
                             : operand_or_constant();
      value.id = value.with(binary_op(), {other}).id;
    }
    return value;
  }

  Values& values_;
  Choices& choices_;
  const Swarm& swarm_;
  Type type_;
  uint32_t width_;
  bool uniform_;
  bool signed_;
};

} // namespace

ir::ValueId idiom(Values& values, Type type, bool uniform) { return Idioms(values, type, uniform).draw().id; }

uint64_t telling_bits(Type type, Choices& choices) {
  const uint32_t width = std::max(bit_width(type), 8U);
  const uint32_t count = draw_width(width, choices);
  const uint32_t form = choices.below(5);
  if (form < 4)
    return std::array<uint64_t, 4>{count, low_ones(count), ~low_ones(count), uint64_t{1} << count}[form];
  uint64_t mask = 0;
  for (uint32_t at = 0; at < width; at += 8)
    mask |= choices.one_in(2) ? uint64_t{0xff} << at : 0;
  return mask;
}

} // namespace ravel::fuzzers
