#pragma once

#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/plan.h"

namespace ravel::llvm_ir {

struct CodegenJudges {
  /// Runs IR from between the backend's passes.
  oracles::Judge evaluate;
  /// The first pass whose output `evaluate` cannot run.
  std::string opaque_pass;
  /// Runs the output file.
  std::function<oracles::Outcome(const std::string&)> execute;
  /// Whether `execute` also validates, so that invalid output can be bisected as wrong code is.
  bool judges_validity = false;
  /// Optional. It may name the cause once the IR is known to be right, before any machine pass is suspected.
  std::function<std::optional<oracles::Outcome>()> blame_selection;
};

/// Names the pass that causes a failure of code generation, given its input as text or bitcode.
///
/// It evaluates the IR between the backend's IR passes, and blames the first that makes it wrong. If they are all
/// right, it bisects the machine passes that can be skipped. A pass that is found in that way may only expose another
/// pass's fault.
std::optional<oracles::Outcome> narrow_codegen(const Toolchain& toolchain, const std::string& module,
                                               const Codegen& codegen, const oracles::Outcome& failure,
                                               const CodegenJudges& judges);

} // namespace ravel::llvm_ir
