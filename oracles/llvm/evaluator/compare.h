#pragma once

#include "oracles/artifact.h"
#include "oracles/outcome.h"

namespace ravel::llvm_ir {

/// How much the passes under test may change, which decides what can be compared.
enum class Reach : uint8_t {
  /// They change only control-flow graphs. Every call to a declared function stays.
  ControlFlow,
  /// They may change anything within a function, calls to the C library included.
  Function,
  /// They may change anything that other modules cannot see, such as an internal function's parameters.
  Module,
};

struct Comparison {
  Reach reach = Reach::Module;
  /// The one function to compare, without its `@`. If it is empty, all are compared.
  std::string function;
  /// A word for each scalar of its parameters: a number, `true`, `false`, `null`, `buffer`, or `_` to try many. An
  /// empty list means `_` for every scalar.
  std::vector<std::string> arguments;
  /// The start of the settings that repeat a failure.
  std::string settings;
};

/// Refuses a function that the module does not define, and arguments that do not fit.
Result<> admit(const oracles::Artifact& module, const Comparison& comparison);

/// Runs each function of two valid modules on the same inputs, and compares results, events and the memory that the
/// caller can see. An input on which `before` is undefined or endless is left out, and counted in the message. It is a
/// pass, with its coverage, only if every function had a usable input, which reached an effect if it has any, and no
/// run met an instruction that the evaluator lacks.
oracles::Outcome compare_functions(const oracles::Artifact& before, const oracles::Artifact& after,
                                   const Comparison& comparison);

} // namespace ravel::llvm_ir
