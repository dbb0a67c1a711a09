#pragma once

#include "oracles/form.h"
#include "oracles/llvm/toolchain/toolchain.h"

namespace ravel::llvm_ir {

/// A module, and the passes that it is to go through.
struct PassTest {
  /// What the module's `@main` does when `lli` runs it.
  enum class Main : uint8_t { None, Prints, Checks };

  std::string module;
  Main main = Main::None;
  Passes passes;
  /// If set, a shell command from standard input to standard output that runs in place of the passes.
  std::string command;
  /// Whether the module is known to have no undefined behaviour.
  bool defined = false;
  /// The libraries that `opt` must load for the passes.
  std::vector<std::string> plugins;
  /// If set, these lines run in place of the passes.
  std::optional<oracles::ToolScript> script;
};

oracles::Reproducer pass_reproducer(const Toolchain& toolchain, const PassTest& test,
                                    const oracles::Circumstances& circumstances);

} // namespace ravel::llvm_ir
