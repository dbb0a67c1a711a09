#pragma once

#include "oracles/llvm/evaluator/compare.h"
#include "oracles/llvm/evaluator/outline.h"
#include "oracles/llvm/evaluator/trial.h"
#include "oracles/llvm/evaluator/watch.h"

namespace ravel::llvm_ir {

/// One function before and after the passes.
struct FunctionPair {
  const llvm::Function& original;
  const llvm::Function& changed;
  /// The function's name, as `Comparison::function` has it.
  const std::string& name;
  const Outline& outline;
  const Trials& trials;
  const Comparison& comparison;
};

/// What came of a function's inputs.
struct Tally {
  uint32_t used = 0;
  uint32_t undefined = 0;
  uint32_t endless = 0;
  /// The blocks that the used inputs ran.
  Blocks blocks;
  /// Whether the function has an effect or a result, and no input gave one that could be compared.
  bool lacks_effect = false;
  /// Why the first input was left out.
  std::optional<oracles::Outcome> left_out;
  /// A failure, or the first instruction that could not be run.
  oracles::Outcome outcome;

  /// Adds the counts and the blocks.
  void add(const Tally& other);
};

/// Compares the two functions on the fixed trials, and then on those of a search that is guided by coverage of the
/// original.
Tally compare_function(const FunctionPair& pair);

} // namespace ravel::llvm_ir
