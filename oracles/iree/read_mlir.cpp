#include "oracles/iree/read_mlir.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace ravel::iree {
namespace {

/// Punctuation only separates: each word's first character tells what it is.
Statement read_statement(std::string_view line) {
  constexpr std::string_view separators = " ,:()[]{}<>\"";
  Statement statement;
  for (size_t start = line.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = line.find_first_of(separators, start);
    const std::string_view word = line.substr(start, end - start);
    start = line.find_first_not_of(separators, end);

    int64_t number = 0;
    if (word[0] == '%' && !statement.successors.empty())
      statement.successors.back().arguments.push_back(word);
    else if (word[0] == '%')
      (statement.op.starts_with("vm.") && statement.op != "vm.func" ? statement.operands : statement.results)
          .push_back(word);
    else if (statement.op.empty() && word != "=")
      statement.op = word;
    else if (word[0] == '^')
      statement.successors.push_back({word});
    else if (word[0] == '@' && statement.symbol.empty())
      statement.symbol = word;
    else if (std::from_chars(std::to_address(word.begin()), std::to_address(word.end()), number).ec == std::errc())
      statement.numbers.push_back(number);
  }
  return statement;
}

} // namespace

MlirModule read_mlir(std::string_view text) {
  MlirModule module;
  size_t function = 0;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const size_t position = module.statements.size();
    const Statement& statement = module.statements.emplace_back(read_statement(line));
    if (statement.op == "vm.func")
      function = position;
    if (statement.op == "vm.func" || statement.op == "vm.rodata")
      module.symbols.emplace(statement.symbol, position);
    if (statement.op.starts_with('^'))
      module.blocks.emplace(std::pair(function, statement.op), position);
  }
  return module;
}

} // namespace ravel::iree
