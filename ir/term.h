#pragma once

#include "ir/edit.h"

namespace ravel::ir {

/// A value, together with the block to which ops on it are appended. It lets a rewrite read like a formula. A number
/// beside a term is a constant of the term's type.
///
/// C++ leaves the order of an operator's two sides open. Where both add instructions, name one of them first, so that
/// the output is the same under every compiler.
struct Term {
  Function& function;
  BlockId block;
  ValueId id;

  Type type() const { return function.type(id); }
  uint32_t width() const { return bit_width(type()); }
  Term constant(uint64_t bits) const { return {function, block, append_constant(function, block, type(), bits)}; }

  /// Appends an op whose first operand is this term, and whose result has the given type.
  Term to(Op op, Type result, std::initializer_list<Term> others = {}) const {
    std::vector<ValueId> operands{id};
    for (const Term& other : others)
      operands.push_back(other.id);
    return {function, block, append(function, block, op, result, std::move(operands))};
  }
  /// Appends an op whose result has this term's type or, for a comparison, is a mask of the same length.
  Term with(Op op, std::initializer_list<Term> others = {}) const {
    return to(op, info(op).result == Slot::Mask ? with_element(type(), Type::I1) : type(), others);
  }
  Term with(Op op, uint64_t bits) const { return with(op, {constant(bits)}); }
  /// Appends a `select` whose condition is this term.
  Term select(Term if_true, Term if_false) const { return to(Op::Select, if_true.type(), {if_true, if_false}); }
  /// The same integers in another scalar type: truncated, or extended by `extension`.
  Term resized(Type scalar, Op extension = Op::ZExt) const {
    return bit_width(scalar) == width()
               ? *this
               : to(bit_width(scalar) > width() ? extension : Op::Trunc, with_element(type(), scalar));
  }

  Term operator+(Term other) const { return with(Op::Add, {other}); }
  Term operator-(Term other) const { return with(Op::Sub, {other}); }
  Term operator*(Term other) const { return with(Op::Mul, {other}); }
  Term operator&(Term other) const { return with(Op::And, {other}); }
  Term operator|(Term other) const { return with(Op::Or, {other}); }
  Term operator^(Term other) const { return with(Op::Xor, {other}); }
  Term operator<<(Term other) const { return with(Op::Shl, {other}); }
  Term operator>>(Term other) const { return with(Op::LShr, {other}); }
  Term operator~() const { return with(Op::Not); }
  Term operator+(uint64_t bits) const { return with(Op::Add, bits); }
  Term operator-(uint64_t bits) const { return with(Op::Sub, bits); }
  Term operator&(uint64_t bits) const { return with(Op::And, bits); }
  Term operator|(uint64_t bits) const { return with(Op::Or, bits); }
  Term operator^(uint64_t bits) const { return with(Op::Xor, bits); }
  Term operator<<(uint64_t bits) const { return with(Op::Shl, bits); }
  Term operator>>(uint64_t bits) const { return with(Op::LShr, bits); }
};

} // namespace ravel::ir
