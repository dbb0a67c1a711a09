#include "pipeline/source/arithmetic.h"

#include "pipeline/expand.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace ravel::source {
namespace {

using ir::Op;
using ir::Type;
using Operands = std::span<const Expression>;
using enum Sign;

/// An op that is an operator or a built-in function, on the same operands.
struct Spelling {
  Op op;
  /// The op's name in each language. It is empty where the language lacks the op.
  std::string_view opencl;
  std::string_view glsl;
  Sign sign = Unsigned;
  /// Whether the operator or function also takes whole vectors of numbers.
  bool on_vectors = false;
};

constexpr Spelling spellings[] = {
    {Op::Add, "+", "+", Unsigned, true},
    {Op::Sub, "-", "-", Unsigned, true},
    {Op::Mul, "*", "*", Unsigned, true},
    {Op::And, "&", "&", Unsigned, true},
    {Op::Or, "|", "|", Unsigned, true},
    {Op::Xor, "^", "^", Unsigned, true},
    {Op::Not, "~", "~", Unsigned, true},
    {Op::Shl, "<<", "<<"},
    {Op::LShr, ">>", ">>"},
    {Op::AShr, ">>", ">>", Signed},
    {Op::UMin, "min", "min"},
    {Op::UMax, "max", "max"},
    {Op::SMin, "min", "min", Signed},
    {Op::SMax, "max", "max", Signed},
    {Op::PopCount, "popcount", "bitCount"},
    {Op::Eq, "==", "=="},
    {Op::Ne, "!=", "!="},
    {Op::ULt, "<", "<"},
    {Op::ULe, "<=", "<="},
    {Op::SLt, "<", "<", Signed},
    {Op::SLe, "<=", "<=", Signed},
    {Op::UDiv, "/", "/", Unsigned, true},
    {Op::URem, "%", "%", Unsigned, true},
    {Op::SDiv, "/", "/", Signed},
    // GLSL leaves the remainder of a negative number undefined, and OpenCL C the `abs` of the least number.
    {Op::SRem, "%", "", Signed},
    {Op::Abs, "", "abs", Signed},
    {Op::UMulHigh, "mul_hi", "umul_high"},
    {Op::SMulHigh, "mul_hi", "imul_high", Signed},
    {Op::UAddSat, "add_sat", ""},
    {Op::USubSat, "sub_sat", ""},
    {Op::SAddSat, "add_sat", "", Signed},
    {Op::SSubSat, "sub_sat", "", Signed},
    {Op::Clz, "clz", "findMSB"},
    {Op::Ctz, "", "findLSB"},
    {Op::BitReverse, "", "bitfieldReverse"},
    {Op::UField, "", "bitfieldExtract"},
    {Op::SField, "", "bitfieldExtract", Signed},
    {Op::SetField, "", "bitfieldInsert"},
    {Op::FAdd, "+", "+", Unsigned, true},
    {Op::FSub, "-", "-", Unsigned, true},
    {Op::FMul, "*", "*", Unsigned, true},
    {Op::FNeg, "-", "-", Unsigned, true},
    {Op::Fma, "fma", "fma"},
    {Op::FAbs, "fabs", "abs"},
    {Op::FMin, "fmin", "min"},
    {Op::FMax, "fmax", "max"},
    {Op::FFloor, "floor", "floor"},
    {Op::FCeil, "ceil", "ceil"},
    {Op::FTrunc, "trunc", "trunc"},
    {Op::FRound, "rint", "roundEven"},
    {Op::FEq, "==", "=="},
    {Op::FNe, "!=", "!="},
    {Op::FLt, "<", "<"},
    {Op::FLe, "<=", "<="},
};

const Spelling* find_spelling(Op op) {
  const Spelling* spelling = std::ranges::find(spellings, op, &Spelling::op);
  return spelling == std::end(spellings) ? nullptr : spelling;
}

bool is_narrow(Type type) { return is_scalar(type) && kind(type) == ir::TypeKind::Word && bit_width(type) < 32; }
bool shifts(Op op) { return op == Op::Shl || op == Op::LShr || op == Op::AShr; }

Expression as_signed(Dialect& dialect, Type type, const Expression& value) {
  return value.bits ? dialect.literal(type, *value.bits, Signed) : dialect.cast(type, value, Signed);
}

/// OpenCL C masks a shift count by itself, but to the width of the promoted operand, so a narrow type still needs a
/// mask.
Expression shift_count(const Dialect& dialect, Type type, const Expression& count) {
  const uint32_t mask = bit_width(type) - 1;
  if (count.bits)
    return word(std::to_string(*count.bits & mask));
  return dialect.is_glsl() || is_narrow(type) ? infix(count, "&", word(fmt::format("{}u", mask))) : count;
}

Expression logic(Op op, Operands x) {
  if (op == Op::Not)
    return negated(x[0]);
  if (op == Op::And || op == Op::Or)
    return (op == Op::And ? both : either)(x[0], x[1]);
  return compared(x[0], op == Op::Eq ? "==" : "!=", x[1]);
}

/// Adapts the result of a GLSL built-in. Its functions on bits give a signed position or count, and its high product is
/// an out-parameter.
Expression finish_glsl(Dialect& dialect, Op op, Expression value) {
  if (op == Op::UMulHigh || op == Op::SMulHigh)
    dialect.define(fmt::format(
        "{0} {1}mul_high({0} a, {0} b) {{\n  {0} high, low;\n  {1}mulExtended(a, b, high, low);\n  return high;\n}}\n",
        op == Op::UMulHigh ? "uint" : "int", op == Op::UMulHigh ? 'u' : 'i'));
  if (op == Op::Clz)
    value = infix(word("31"), "-", value);
  if (op == Op::Clz || op == Op::Ctz || op == Op::PopCount)
    value = dialect.cast(Type::I32, value);
  return op == Op::Ctz ? call("min", std::array{value, word("32u")}) : value;
}

Expression from_table(Dialect& dialect, const Spelling& spelling, Type type, Type result, Operands given) {
  const Op op = spelling.op;
  if (shifts(op) && given[1].bits == 0U)
    return given[0];

  std::vector<Expression> x(given.begin(), given.end());
  for (size_t n = 0; n < x.size(); ++n) {
    if (shifts(op) && n == 1)
      x[n] = shift_count(dialect, type, x[n]);
    else if (spelling.sign == Signed || (pipeline::has_field(op) && n + 2 >= x.size()))
      x[n] = as_signed(dialect, type, x[n]);
  }
  // C promotes a narrow word to `int`, whose product may overflow.
  if (op == Op::Mul && type == Type::I16 && !dialect.is_glsl())
    x[0] = dialect.cast(Type::I32, x[0]);

  const std::string_view name = dialect.pick(spelling.opencl, spelling.glsl);
  if (result == Type::I1)
    return (is_integer(type) ? compared : infix)(x[0], name, x[1]);
  const bool is_function = std::isalpha(name[0]) != 0;
  Expression value = is_function ? call(name, x) : x.size() == 1 ? prefixed(name, x[0]) : infix(x[0], name, x[1]);
  if (dialect.is_glsl())
    value = finish_glsl(dialect, op, std::move(value));
  return spelling.sign == Signed || (is_narrow(type) && !is_function) ? dialect.cast(result, value) : value;
}

Expression chosen(Dialect& dialect, Type type, const Expression& condition, const Expression& if_true,
                  const Expression& if_false) {
  const Expression value = choice(condition, if_true, if_false);
  return is_narrow(type) && !dialect.is_glsl() ? dialect.cast(type, value) : value;
}

Expression on_scalars(Dialect& dialect, Op op, Type from, Type to, Operands x) {
  switch (op) {
  case Op::Select:
    return chosen(dialect, to, x[0], x[1], x[2]);
  case Op::Trunc:
    if (to == Type::I1)
      return compared(infix(x[0], "&", word("1u")), "!=", word("0u"));
    return dialect.cast(to, x[0]);
  case Op::SExt:
    if (from == Type::I1)
      return chosen(dialect, to, x[0], dialect.literal(to, bit_mask(to)), dialect.literal(to, 0));
    return dialect.cast(to, dialect.cast(to, as_signed(dialect, from, x[0]), Signed));
  case Op::SToF:
    return dialect.cast(to, as_signed(dialect, from, x[0]));
  case Op::FToS:
    return dialect.cast(to, dialect.cast(to, x[0], Signed));
  case Op::ZExt:
  case Op::UToF:
  case Op::FToU:
  case Op::FConvert:
    return dialect.cast(to, x[0]);
  default:
    return from == Type::I1 ? logic(op, x) : from_table(dialect, *find_spelling(op), from, to, x);
  }
}

/// One element of a bitcast. OpenCL C leaves `as_type` to the implementation where the lengths differ, so this shifts.
Expression bitcast_element(Dialect& dialect, Type from, Type to, const Expression& whole, uint32_t position) {
  const Type from_word = *ir::integer_type(bit_width(from));
  const Type to_word = *ir::integer_type(bit_width(to));
  const auto piece = [&](uint32_t n) {
    const Expression part = dialect.member(from, whole, n);
    return is_integer(from) ? part : dialect.reinterpret(element(from), from_word, part);
  };
  const auto shifted = [](const Expression& value, std::string_view symbol, uint32_t count) {
    return count == 0 ? value : infix(value, symbol, word(std::to_string(count)));
  };
  const uint32_t start = position * bit_width(to);
  Expression bits = shifted(piece(start / bit_width(from)), ">>", start % bit_width(from));
  if (from_word != to_word)
    bits = dialect.cast(to_word, bits);
  for (uint32_t done = bit_width(from); done < bit_width(to); done += bit_width(from))
    bits = infix(bits, "|", shifted(dialect.cast(to_word, piece((start + done) / bit_width(from))), "<<", done));
  if (bit_width(from) < bit_width(to) && is_narrow(to_word))
    bits = dialect.cast(to_word, bits);
  return is_integer(to) ? bits : dialect.reinterpret(to_word, element(to), bits);
}

Expression is_position(Dialect& dialect, const Expression& index, uint32_t position) {
  return compared(index, "==", dialect.literal(Type::I32, position));
}

Expression result_element(Dialect& dialect, const Operation& operation, Operands x, uint32_t position) {
  const Type from = operation.operands[0];
  const Type to = operation.result;
  switch (operation.op) {
  case Op::Bitcast:
    return bitcast_element(dialect, from, to, x[0], position);
  case Op::Shuffle: {
    const uint32_t pick = ir::shuffle_pick(operation.immediate, position);
    return dialect.member(from, x[pick / length(from)], pick % length(from));
  }
  case Op::InsertAt:
    return chosen(dialect, element(to), is_position(dialect, x[2], position), x[1],
                  dialect.member(from, x[0], position));
  default: {
    std::vector<Expression> scalars;
    scalars.reserve(x.size());
    for (size_t n = 0; n < x.size(); ++n)
      scalars.push_back(dialect.member(operation.operands[n], x[n], position));
    return on_scalars(dialect, operation.op, element(from), element(to), scalars);
  }
  }
}

/// OpenCL C has no subscript for a vector.
Expression extract_at(Dialect& dialect, Type type, const Expression& vector, const Expression& index) {
  if (dialect.is_glsl())
    return subscript(vector, index);
  Expression value = dialect.member(type, vector, length(type) - 1);
  for (uint32_t position = length(type) - 1; position-- > 0;)
    value = choice(is_position(dialect, index, position), dialect.member(type, vector, position), value);
  return is_narrow(element(type)) ? dialect.cast(element(type), value) : value;
}

bool works_by_element(const Operation& operation) {
  if (const Spelling* spelling = find_spelling(operation.op); spelling && spelling->on_vectors)
    return is_vector(operation.result) && element(operation.result) == Type::I1;
  switch (operation.op) {
  case Op::Const:
  case Op::Poison:
  case Op::Copy:
  case Op::Compose:
  case Op::Extract:
  case Op::Insert:
  case Op::ExtractAt:
    return false;
  case Op::Bitcast:
    return true;
  default:
    return is_vector(operation.operands[0]);
  }
}

} // namespace

bool lacks(const Dialect& dialect, Op op, Type type) {
  const Spelling* spelling = find_spelling(op);
  if (spelling == nullptr || dialect.pick(spelling->opencl, spelling->glsl).empty())
    return true;
  const bool only_on_int =
      op == Op::PopCount || op == Op::UMulHigh || op == Op::SMulHigh || info(op).features.contains(ir::Feature::Bits);
  return dialect.is_glsl() && only_on_int && bit_width(type) != 32;
}

bool repeats_operands(const Dialect& dialect, const Operation& operation) {
  if (operation.op == Op::ExtractAt)
    return !dialect.is_glsl();
  return works_by_element(operation) && (is_vector(operation.result) || is_vector(operation.operands[0]));
}

Expression spell(Dialect& dialect, const Operation& operation, Operands operands) {
  if (works_by_element(operation)) {
    std::vector<Expression> elements;
    elements.reserve(length(operation.result));
    for (uint32_t position = 0; position < length(operation.result); ++position)
      elements.push_back(result_element(dialect, operation, operands, position));
    return dialect.compose(operation.result, elements);
  }
  switch (operation.op) {
  // No lane uses poison, so any value serves.
  case Op::Poison:
  case Op::Const:
    return dialect.literal(operation.result, operation.immediate);
  case Op::Copy:
  case Op::Box:
  case Op::Unbox:
    return operands[0];
  case Op::Compose:
    return dialect.compose(operation.result, operands);
  case Op::Extract:
    return dialect.member(operation.operands[0], operands[0], static_cast<uint32_t>(operation.immediate));
  case Op::ExtractAt:
    return extract_at(dialect, operation.operands[0], operands[0], operands[1]);
  default:
    return on_scalars(dialect, operation.op, operation.operands[0], operation.result, operands);
  }
}

} // namespace ravel::source
