#pragma once

#include "ir/types.h"
#include "pipeline/source/expression.h"

#include <map>

namespace ravel::source {

enum class LabelId : uint32_t {};

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum class Kind : uint8_t {
    // clang-format off
    Assign, Do, If, Forever, While, DoWhile, For, Switch, Case, Label, Goto, Break, Continue, Return,
    // clang-format on
  };

  Kind kind = Kind::Do;
  /// What is assigned, done, tested or returned. For a `Case`, its labels with their colons.
  Expression expression;
  /// The variable that an `Assign` sets, and whether it also declares it.
  LocalId local{};
  bool declares = false;
  /// The label of a `Label` or a `Goto`.
  LabelId label{};
  /// The nested statements. A `Switch` has its cases here.
  Statements body;
  /// An `If` has its `else` here, and a `For` its step, after its first assignment if it has one.
  Statements rest;

  bool is(Kind other) const { return kind == other; }
  bool is_loop() const { return kind >= Kind::Forever && kind <= Kind::For; }
  /// Whether a `break` inside this statement leaves this statement.
  bool takes_break() const { return is_loop() || is(Kind::Switch); }
  bool is_jump() const { return kind >= Kind::Goto; }
};

inline Statement assignment(LocalId local, Expression value) {
  return {Statement::Kind::Assign, std::move(value), local};
}
/// Stores to anything but a whole variable.
inline Statement store(const Expression& place, const Expression& value) {
  return {Statement::Kind::Do, made_of({place.text.code + " = " + value.text.code}, std::vector{place, value})};
}
inline Statement label(LabelId id) { return {.kind = Statement::Kind::Label, .label = id}; }
inline Statement go_to(LabelId id) { return {.kind = Statement::Kind::Goto, .label = id}; }
inline Statement if_then(Expression condition, Statements body) {
  return {.kind = Statement::Kind::If, .expression = std::move(condition), .body = std::move(body)};
}

/// Visits a statement and then those inside it.
template <class Visit>
void walk(const Statement& statement, Visit&& visit) {
  visit(statement);
  for (const Statements* list : {&statement.body, &statement.rest})
    for (const Statement& inner : *list)
      walk(inner, visit);
}

/// The labels that the `goto`s in these statements name.
std::set<LabelId> targets(std::span<const Statement> statements);

/// What a variable is for, which its name says.
enum class Role : uint8_t { Value, Counter, Flag, Skip, State };

struct Local {
  std::string name;
  ir::Type type;
  bool is_parameter = false;
};

/// One function's variables.
class Locals {
public:
  LocalId add(ir::Type type, Role role);
  Expression read(LocalId local) const { return {{all[local].name}, {local}}; }

  IndexVector<LocalId, Local> all;

private:
  std::map<Role, size_t> counts_;
};

} // namespace ravel::source
