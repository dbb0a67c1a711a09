#include "pipeline/source/expression.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <utility>

namespace ravel::source {
namespace {

using enum Precedence;

Precedence precedence_of(std::string_view symbol) {
  static const std::map<std::string_view, Precedence> table{
      {"||", Or},       {"&&", And},     {"|", BitOr},     {"^", BitXor},   {"&", BitAnd},    {"==", Equality},
      {"!=", Equality}, {"<", Relation}, {"<=", Relation}, {">", Relation}, {">=", Relation}, {"<<", Shift},
      {">>", Shift},    {"+", Sum},      {"-", Sum},       {"*", Product},  {"/", Product},   {"%", Product}};
  return table.at(symbol);
}

std::string bracketed_below(Precedence least, const Text& text) {
  return text.precedence < least ? fmt::format("({})", text.code) : text.code;
}

/// The loosest operand that a reader takes without brackets, though the language would take looser ones.
Precedence plain_operand(Precedence outer) {
  switch (outer) {
  case Or:
  case And:
    return Equality;
  case Equality:
  case Relation:
    return Sum;
  case Sum:
    return Product;
  default:
    return Unary;
  }
}

Text infix_text(const Text& left, std::string_view symbol, const Text& right) {
  const Precedence own = precedence_of(symbol);
  const Precedence least = plain_operand(own);
  const bool chains = left.precedence == own && own != Equality && own != Relation && own != Shift;
  return {
      fmt::format("{} {} {}", chains ? left.code : bracketed_below(least, left), symbol, bracketed_below(least, right)),
      own};
}

} // namespace

Expression made_of(Text text, std::span<const Expression> parts) {
  Expression whole{.text = std::move(text), .size = 1};
  for (const Expression& part : parts) {
    whole.locals.insert(part.locals.begin(), part.locals.end());
    whole.reads_memory |= part.reads_memory;
    whole.size += part.size;
  }
  return whole;
}

std::string listed(std::span<const Expression> items) {
  std::string list;
  for (const Expression& item : items)
    list += (list.empty() ? "" : ", ") + item.text.code;
  return list;
}

Expression prefixed(std::string_view symbol, const Expression& operand) {
  // Two minus signs in a row would be a decrement.
  const Precedence least = symbol == "-" ? Primary : Unary;
  return made_of({std::string(symbol) + bracketed_below(least, operand.text), Unary}, {&operand, 1});
}

Expression suffixed(const Expression& operand, std::string_view suffix) {
  return made_of({bracketed_below(Primary, operand.text).append(suffix)}, {&operand, 1});
}

Expression infix(const Expression& left, std::string_view symbol, const Expression& right) {
  Expression whole = made_of(infix_text(left.text, symbol, right.text), std::array{left, right});
  if (const Precedence own = whole.text.precedence; own >= BitOr && own != Equality && own != Relation)
    whole.update = {left.text.code, fmt::format("{}= {}", symbol, right.text.code)};
  return whole;
}

Expression compared(const Expression& left, std::string_view symbol, const Expression& right) {
  struct Relatives {
    std::string_view opposite;
    std::string_view mirrored;
  };
  static const std::map<std::string_view, Relatives> table{{"==", {"!=", "=="}}, {"!=", {"==", "!="}},
                                                           {"<", {">=", ">"}},   {"<=", {">", ">="}},
                                                           {">", {"<=", "<"}},   {">=", {"<", "<="}}};
  if (left.bits && !right.bits)
    return compared(right, table.at(symbol).mirrored, left);
  Expression whole = infix(left, symbol, right);
  whole.opposite = infix_text(left.text, table.at(symbol).opposite, right.text);
  return whole;
}

Expression choice(const Expression& condition, const Expression& if_true, const Expression& if_false) {
  return made_of({fmt::format("{} ? {} : {}", bracketed_below(Or, condition.text), bracketed_below(Or, if_true.text),
                              bracketed_below(Or, if_false.text)),
                  Choice},
                 std::array{condition, if_true, if_false});
}

Expression call(std::string_view function, std::span<const Expression> arguments) {
  return made_of({fmt::format("{}({})", function, listed(arguments))}, arguments);
}

Expression call(std::string_view function, const Expression& argument) { return call(function, {&argument, 1}); }

Expression subscript(const Expression& array, const Expression& position) {
  return made_of({fmt::format("{}[{}]", array.text.code, position.text.code)}, std::array{array, position});
}

Expression negated(Expression condition) {
  Text opposite = condition.opposite.value_or(prefixed("!", condition).text);
  condition.opposite = std::exchange(condition.text, std::move(opposite));
  condition.bits.reset();
  return condition;
}

Expression both(const Expression& first, const Expression& second) {
  Expression whole = infix(first, "&&", second);
  whole.opposite = infix_text(negated(first).text, "||", negated(second).text);
  return whole;
}

Expression either(const Expression& first, const Expression& second) {
  return negated(both(negated(first), negated(second)));
}

} // namespace ravel::source
