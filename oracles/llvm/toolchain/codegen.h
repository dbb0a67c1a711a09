#pragma once

#include "oracles/llvm/toolchain/toolchain.h"

namespace ravel::llvm_ir {

/// What `llc` is told.
struct Codegen {
  enum class Output : uint8_t { Object, Assembly };

  Target target;
  /// The optimisation level, from 0 to 3.
  uint32_t level = 2;
  /// More of llc's options, each one word, as in `-global-isel` or `-amdgpu-enable-vopd=false`. The linked library
  /// knows those that LLVM's passes and targets define, but not llc's own.
  std::vector<std::string> flags;
  Output output = Output::Object;
  /// Whether the linked library verifies the output of each control-flow pass, and stops at one that is invalid. llc
  /// always goes on.
  bool verify_passes = true;
  /// If set, the backend starts at this pass over IR.
  std::string start_before;

  auto operator<=>(const Codegen&) const = default;
};

/// The words of the `llc` command that does what `generate_code` does, from standard input to standard output.
std::vector<std::string> llc_command(const Toolchain& toolchain, const Codegen& codegen);

/// Refuses a target or a flag that this build does not know.
Result<> admit(const Toolchain& toolchain, const Codegen& codegen);

/// Compiles a valid module, and returns the bytes of the output file. The linked library renames the activity for
/// each pass.
oracles::OrOutcome<std::string> generate_code(const Toolchain& toolchain, oracles::ArtifactPtr module,
                                              const Codegen& codegen);

/// The module as the backend hands it to one of its passes over IR.
oracles::OrOutcome<oracles::ArtifactPtr> input_of_pass(const Toolchain& toolchain, const std::string& module,
                                                       const Codegen& codegen, const std::string& pass);

} // namespace ravel::llvm_ir
