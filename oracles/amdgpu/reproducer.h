#pragma once

#include "oracles/amdgpu/options.h"
#include "oracles/amdgpu/reference.h"
#include "pipeline/buffers.h"

namespace ravel::amdgpu {

/// A module, and all that is needed to compile and judge it.
struct Compilation {
  const llvm_ir::Toolchain& toolchain;
  const Options& options;
  const Reference& reference;
  Machine& machine;
  const std::string& module;
  /// Whether the text holds a kernel's module and its callees', in the format of `split-file`.
  bool is_split = false;
  /// Whether the module is known to have no undefined behaviour.
  bool defined = false;
  /// Runs the stages before the backend.
  std::function<oracles::OrOutcome<oracles::ArtifactPtr>()> backend_input;
};

/// What shows that the backend's code is wrong.
struct Evidence {
  std::vector<oracles::Exhibit> exhibits;
  /// FileCheck's lines that reject the wrong instructions, as comments of LLVM IR. There may be none.
  std::string checks;
  /// The `code_lines` of the wrong listing, to which the exhibits and the checks refer.
  std::string code;
};

/// The compilation's reference must have a `failing_trial`.
oracles::OrOutcome<Evidence> gather_evidence(const Compilation& compilation,
                                             const oracles::Circumstances& circumstances);

/// Writes a test for LLVM's own runner. For wrong code, if the circumstances are `thorough`, the test rejects the wrong
/// instructions, and comes with the evidence that they are wrong.
oracles::Reproducer make_reproducer(const Compilation& compilation, const oracles::Circumstances& circumstances);

/// Emits a case that has no yields in two forms: first as a kernel with plain stores, and then as one that writes its
/// trace.
std::vector<oracles::Standalone> lean_kernels(const ir::Case& subject, oracles::Format format,
                                              const std::function<std::string(pipeline::PlainOutput*)>& emit,
                                              oracles::Settings settings);

} // namespace ravel::amdgpu
