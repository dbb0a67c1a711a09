#pragma once

#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/llvm/toolchain/module.h"

namespace ravel::llvm_ir::in_process {

// Code generation by the linked library.

/// Ways to run less than the whole pipeline, in search of the pass that goes wrong.
struct PassLimits {
  /// Runs only this many passes, which leaves the module partly compiled and makes no output.
  std::optional<size_t> passes;
  /// Skips the machine passes that can be skipped, from this one on. Each run on a function counts.
  std::optional<size_t> optional_passes;
  /// Runs only the passes before this one, as `passes` would.
  std::string stop_before;
};

struct Compiled {
  std::string output;
  /// The passes of the whole pipeline, by Ravel's names.
  std::vector<std::string> passes;
  /// The runs that `PassLimits::optional_passes` counts, if that was given.
  std::vector<std::string> optional_passes;
};

Result<> admit(const Codegen& codegen);
/// Compiles a module, and changes it in doing so.
oracles::OrOutcome<Compiled> compile(Parsed& parsed, const Codegen& codegen, const PassLimits& limits = {});

} // namespace ravel::llvm_ir::in_process
