#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace ravel::iree {

// The outline of a module that the emitter wrote, for the evaluator. It points into the text. It has no types: IREE's
// own verifier checks those.

using Names = std::vector<std::string_view>;

struct Successor {
  std::string_view label;
  Names arguments;
};

/// An op, or the line that starts a block or a function, whose parameters are then its results.
struct Statement {
  std::string_view op;
  Names results;
  Names operands;
  std::vector<Successor> successors;
  /// The first symbol that the statement names.
  std::string_view symbol;
  std::vector<int64_t> numbers;
};

struct MlirModule {
  std::vector<Statement> statements;
  /// The position of each function and each piece of read-only data.
  std::map<std::string_view, size_t> symbols;
  /// The position of each block, by its function's position and its label.
  std::map<std::pair<size_t, std::string_view>, size_t> blocks;
};

MlirModule read_mlir(std::string_view text);

} // namespace ravel::iree
