#pragma once

// Expressions as text, in the syntax that OpenCL C and GLSL share. None has a side effect, apart from a call that is a
// whole statement.

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>

namespace ravel::source {

/// A function's variable or parameter.
enum class LocalId : uint32_t {};

/// The operators' levels of precedence, from the loosest to the tightest.
enum class Precedence : uint8_t {
  // clang-format off
  Choice, Or, And, BitOr, BitXor, BitAnd, Equality, Relation, Shift, Sum, Product, Unary, Primary,
  // clang-format on
};

struct Text {
  std::string code;
  Precedence precedence = Precedence::Primary;
};

struct Expression {
  Text text;
  std::set<LocalId> locals;
  bool reads_memory = false;
  /// The number of its operators and calls.
  uint32_t size = 0;
  /// The bits of a literal. In a vector literal, each element has these bits.
  std::optional<uint64_t> bits;
  /// The opposite of a condition, if that has a spelling without `!`.
  std::optional<Text> opposite;
  /// For an expression like `x + y`, the two parts of the compound assignment: `x`, and `+= y`.
  std::optional<std::pair<std::string, std::string>> update;
};

inline Expression word(std::string code) { return {{std::move(code)}}; }
/// An expression with this text, which reads all the variables and memory that its parts read.
Expression made_of(Text text, std::span<const Expression> parts);
/// The expressions' code, with commas between them.
std::string listed(std::span<const Expression> items);

/// Applies a prefix operator. `symbol` may also be a cast.
Expression prefixed(std::string_view symbol, const Expression& operand);
Expression suffixed(const Expression& operand, std::string_view suffix);
Expression infix(const Expression& left, std::string_view symbol, const Expression& right);
/// As `infix`, for a comparison of integers or of truth values.
Expression compared(const Expression& left, std::string_view symbol, const Expression& right);
Expression choice(const Expression& condition, const Expression& if_true, const Expression& if_false);
Expression call(std::string_view function, std::span<const Expression> arguments);
Expression call(std::string_view function, const Expression& argument);
Expression subscript(const Expression& array, const Expression& position);

Expression negated(Expression condition);
Expression both(const Expression& first, const Expression& second);
Expression either(const Expression& first, const Expression& second);

} // namespace ravel::source
