#include "pipeline/source/print.h"

#include "pipeline/source/declare.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ravel::source {
namespace {

using Kind = Statement::Kind;

/// An `if` or a loop with one short statement stands on one line, if that has no more characters than this.
constexpr size_t max_line = 100;

class Printer {
public:
  Printer(const Locals& locals, Dialect& dialect) : locals_(locals), dialect_(dialect) {}

  void declarations(std::span<const LocalId> variables) {
    std::map<std::string, std::vector<std::string>> by_type;
    for (const LocalId local : variables)
      by_type[dialect_.type(locals_.all[local].type)].push_back(locals_.all[local].name);
    for (const auto& [type, names] : by_type)
      line(fmt::format("{} {};", type, join(names, ", ")));
  }

  void list(const Statements& statements) {
    for (size_t n = 0; n < statements.size(); ++n) {
      if (!statements[n].is(Kind::Label)) {
        statement(statements[n]);
        continue;
      }
      // C wants a statement after a label, and a declaration is none.
      const bool is_followed = n + 1 < statements.size() && !statements[n + 1].declares;
      line(label_name(statements[n].label) + (is_followed ? ":" : ":;"), depth_ - 1);
    }
  }

  std::string text;

private:
  void line(std::string_view code, size_t depth) { text += fmt::format("{:{}}{}\n", "", 2 * depth, code); }
  void line(std::string_view code) { line(code, depth_); }

  std::string label_name(LabelId id) {
    return fmt::format("label{}", labels_.try_emplace(id, labels_.size() + 1).first->second);
  }

  std::string assigned(const Statement& statement) {
    const auto& [name, type, is_parameter] = locals_.all[statement.local];
    const Expression& value = statement.expression;
    if (statement.declares)
      return fmt::format("{} {} = {}", dialect_.type(type), name, value.text.code);
    if (!value.update || value.update->first != name)
      return fmt::format("{} = {}", name, value.text.code);
    const std::string& change = value.update->second;
    return change == "+= 1u" ? name + "++" : change == "-= 1u" ? name + "--" : fmt::format("{} {}", name, change);
  }

  /// The text of a statement that holds no others. Any other statement gives nothing.
  std::optional<std::string> simple(const Statement& statement) {
    const std::string& code = statement.expression.text.code;
    switch (statement.kind) {
    case Kind::Assign:
      return assigned(statement) + ";";
    case Kind::Do:
      return code + ";";
    case Kind::Goto:
      return fmt::format("goto {};", label_name(statement.label));
    case Kind::Break:
      return "break;";
    case Kind::Continue:
      return "continue;";
    case Kind::Return:
      return code.empty() ? "return;" : fmt::format("return {};", code);
    default:
      return std::nullopt;
    }
  }

  void indented(const Statements& statements) {
    ++depth_;
    list(statements);
    --depth_;
  }

  void block(const std::string& head, const Statements& body, std::string_view tail = "") {
    const auto only = body.empty() ? "{}" : body.size() == 1 && !body[0].declares ? simple(body[0]) : std::nullopt;
    if (only && (2 * depth_) + head.size() + only->size() + tail.size() < max_line)
      return line(fmt::format("{} {}{}", head, *only, tail));
    line(head + " {");
    indented(body);
    line(fmt::format("}}{}", tail));
  }

  void if_statement(const Statement& first) {
    const auto head = [](const Statement& arm) { return fmt::format("if ({})", arm.expression.text.code); };
    if (first.rest.empty())
      return block(head(first), first.body);
    line(head(first) + " {");
    const Statement* arm = &first;
    for (; arm->rest.size() == 1 && arm->rest[0].is(Kind::If); arm = arm->rest.data()) {
      indented(arm->body);
      line(fmt::format("}} else {} {{", head(arm->rest[0])));
    }
    indented(arm->body);
    if (!arm->rest.empty()) {
      line("} else {");
      indented(arm->rest);
    }
    line("}");
  }

  void switch_statement(const Statement& whole) {
    line(fmt::format("switch ({}) {{", whole.expression.text.code));
    for (const Statement& entry : whole.body) {
      if (entry.body.size() == 1 || std::ranges::any_of(entry.body, &Statement::declares)) {
        block(entry.expression.text.code, entry.body);
      } else {
        line(entry.expression.text.code);
        indented(entry.body);
      }
    }
    line("}");
  }

  void statement(const Statement& whole) {
    const std::string& test = whole.expression.text.code;
    switch (whole.kind) {
    case Kind::If:
      return if_statement(whole);
    case Kind::Switch:
      return switch_statement(whole);
    case Kind::Forever:
      return block("for (;;)", whole.body);
    case Kind::While:
      return block(fmt::format("while ({})", test), whole.body);
    case Kind::DoWhile:
      return block("do", whole.body, fmt::format(" while ({});", test));
    case Kind::For:
      return block(fmt::format("for ({}; {}; {})", whole.rest.size() == 2 ? assigned(whole.rest.front()) : "", test,
                               assigned(whole.rest.back())),
                   whole.body);
    default:
      return line(*simple(whole));
    }
  }

  const Locals& locals_;
  Dialect& dialect_;
  std::map<LabelId, size_t> labels_;
  size_t depth_ = 1;
};

} // namespace

std::string print(Statements function, const Locals& locals, Dialect& dialect) {
  Printer printer(locals, dialect);
  printer.declarations(declare(function, locals));
  printer.list(function);
  return std::move(printer.text);
}

} // namespace ravel::source
