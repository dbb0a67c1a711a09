#include "ir/parse_function.h"

#include "ir/limits.h"
#include "ir/parse_type.h"
#include "ir/wave_words.h"

#include <fmt/format.h>

namespace ravel::ir {
namespace {

class FunctionParser {
public:
  FunctionParser(Scanner& scanner, Names<FunctionId>& functions) : in_(scanner), functions_(functions) {}

  Result<ParsedFunction> run() {
    const Position start = in_.position();
    RAVEL_LET(id, functions_.define(in_, '@', "a function"));
    function_.name = functions_.text(id).substr(1);
    if (in_.accept("->"))
      RAVEL_TRY(list(function_.result_types, &FunctionParser::type));
    RAVEL_TRY(in_.expect("{"));
    do {
      RAVEL_TRY(in_.expect_end());
      if (!in_.next_line())
        return in_.error_at(start, "the function has no closing '}'");
      if (!terminated_ && (in_.peek() == '^' || in_.peek() == '}'))
        return in_.error_at(in_.position(), "the block before this has no terminator");
      if (in_.accept("}"))
        break;
      RAVEL_TRY(terminated_ ? label() : statement());
    } while (true);
    RAVEL_TRY(blocks_.expect_all_defined(in_));
    RAVEL_TRY(values_.expect_all_defined(in_));
    finalize();
    return ParsedFunction{std::move(function_), std::move(positions_)};
  }

private:
  /// Reads one or more items with commas between them.
  template <class T>
  Result<> list(std::vector<T>& items, Result<T> (FunctionParser::*item)()) {
    do {
      RAVEL_LET(next, (this->*item)());
      items.push_back(std::move(next));
    } while (in_.accept(","));
    return {};
  }

  /// Reads a list in parentheses, which may be empty or absent.
  Result<> parenthesized(std::vector<ValueId>& values, Result<ValueId> (FunctionParser::*item)()) {
    if (!in_.accept("(") || in_.accept(")"))
      return {};
    RAVEL_TRY(list(values, item));
    return in_.expect(")");
  }

  Result<Type> type() { return parse_type(in_); }

  Result<ValueId> use() { return values_.use(in_, '%', "a value"); }
  Result<BlockId> target() { return blocks_.use(in_, '^', "a block"); }
  Result<FunctionId> callee() { return functions_.use(in_, '@', "a function"); }

  Result<ValueId> definition() {
    RAVEL_LET(value, values_.define(in_, '%', "a value"));
    if (!in_.accept(":"))
      return in_.expected("':' and the value's type");
    RAVEL_LET(value_type, type());
    function_.value_types.add(value_type);
    return value;
  }

  Result<Edge> edge() {
    RAVEL_LET(block, target());
    Edge parsed{block};
    RAVEL_TRY(parenthesized(parsed.arguments, &FunctionParser::use));
    return parsed;
  }

  Result<> label() {
    if (function_.blocks.size() == max_blocks)
      return in_.error_at(in_.position(), fmt::format("the function is past the limit of {} blocks", max_blocks));
    positions_.add({in_.position()});
    RAVEL_TRY(blocks_.define(in_, '^', "'}' or a block's label"));
    Block& block = function_.blocks.emplace_back();
    RAVEL_TRY(parenthesized(block.parameters, &FunctionParser::definition));
    for (const auto& [keyword, declared] : {std::pair("merge", &block.merge), {"continue", &block.continue_target}})
      if (in_.accept(keyword)) {
        RAVEL_LET(named, target());
        *declared = named;
      }
    terminated_ = false;
    return in_.expect(":");
  }

  Result<> statement() {
    positions_.back().push_back(in_.position());
    using enum TerminatorKind;
    for (const auto& [keyword, kind] : {std::pair("br", Br),
                                        {"cond_br", CondBr},
                                        {"switch", Switch},
                                        {"return", Return},
                                        {"unreachable", Unreachable},
                                        {"yield", Yield}})
      if (in_.accept(keyword)) {
        terminated_ = true;
        return terminator(function_.blocks.back().terminator = {kind});
      }
    return instruction(function_.blocks.back().instructions.emplace_back());
  }

  Result<> terminator(Terminator& parsed) {
    if (parsed.kind == TerminatorKind::Unreachable || (parsed.kind == TerminatorKind::Return && in_.peek() == '\0'))
      return {};
    if (parsed.kind == TerminatorKind::Return)
      return list(parsed.operands, &FunctionParser::use);
    if (parsed.kind != TerminatorKind::Br) {
      RAVEL_LET(operand, use());
      parsed.operands = {operand};
      RAVEL_TRY(in_.expect(","));
    }
    do {
      if (parsed.kind == TerminatorKind::Switch && !parsed.edges.empty()) {
        RAVEL_LET(value, in_.number(Type::I32));
        parsed.case_values.push_back(static_cast<uint32_t>(value));
        RAVEL_TRY(in_.expect(":"));
      }
      RAVEL_LET(next, edge());
      parsed.edges.push_back(std::move(next));
    } while (in_.accept(","));
    return {};
  }

  Result<> instruction(Instruction& parsed) {
    if (in_.peek() == '%') {
      RAVEL_TRY(list(parsed.results, &FunctionParser::definition));
      RAVEL_TRY(in_.expect("="));
    }
    const Position position = in_.position();
    RAVEL_LET(word, in_.word("an op or a terminator"));
    const std::optional<Op> op = find_op(word);
    if (!op)
      return in_.error_at(position, fmt::format("unknown op '{:.40}'; docs/case-format.md lists them", word));
    parsed.op = *op;
    const OpInfo& row = info(*op);
    if (row.effect == Effect::Calls) {
      const bool indirect = *op == Op::CallIndirect;
      RAVEL_TRY(indirect ? in_.expect("[") : Result<>());
      RAVEL_TRY(list(parsed.callees, &FunctionParser::callee));
      RAVEL_TRY(indirect ? in_.expect("]") : Result<>());
      return parenthesized(parsed.operands, &FunctionParser::use);
    }
    if (row.operands[0] == Slot::Members)
      return list(parsed.operands, &FunctionParser::use);
    for (size_t n = 0; n < row.operand_count(); ++n) {
      RAVEL_TRY(n > 0 ? in_.expect(",") : Result<>());
      RAVEL_LET(operand, use());
      parsed.operands.push_back(operand);
    }
    // A copy's spelling may be left out.
    if (row.immediate == Immediate::None || (row.immediate == Immediate::Spelling && in_.peek() != ','))
      return {};
    RAVEL_TRY(parsed.operands.empty() ? Result<>() : in_.expect(","));
    if (const auto words = immediate_words(row.immediate); !words.empty()) {
      parsed.immediate =
          std::ranges::find_if(words, [&](std::string_view next) { return in_.accept(next); }) - words.begin();
      return parsed.immediate < words.size() ? Result<>()
                                             : in_.expected(fmt::format("one of {}", fmt::join(words, ", ")));
    }
    const bool typed = row.immediate == Immediate::Bits && !parsed.results.empty();
    const Type type = typed ? function_.value_types.back() : Type::I32;
    RAVEL_LET(immediate, kind(type) == TypeKind::Float ? in_.real(type) : in_.number(type));
    parsed.immediate = immediate;
    return {};
  }

  void finalize() {
    const auto finalize_value = [&](ValueId& value) { values_.finalize(value); };
    for (Block& block : function_.blocks) {
      for_each_definition(block, finalize_value);
      for_each_use(block, finalize_value);
      for (Edge& leaving : block.terminator.edges)
        blocks_.finalize(leaving.target);
      for (std::optional<BlockId>* declared : {&block.merge, &block.continue_target})
        if (*declared)
          blocks_.finalize(**declared);
    }
  }

  Scanner& in_;
  Names<FunctionId>& functions_;
  Names<BlockId> blocks_;
  Names<ValueId> values_;
  Function function_;
  IndexVector<BlockId, std::vector<Position>> positions_;
  bool terminated_ = true;
};

} // namespace

Result<ParsedFunction> parse_function(Scanner& scanner, Names<FunctionId>& functions) {
  return FunctionParser(scanner, functions).run();
}

} // namespace ravel::ir
