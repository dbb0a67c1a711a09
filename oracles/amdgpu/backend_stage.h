#pragma once

#include "oracles/amdgpu/options.h"
#include "oracles/amdgpu/reference.h"

namespace ravel::amdgpu {

/// How a failure is reported once it has been traced to a pass that leaves wrong IR.
enum class Telling : uint8_t {
  /// It is reported as it shows after that pass, so that one bug is one finding.
  Cause,
  /// It is reported as the compiled kernel shows it, with the cause as a further detail.
  Symptom,
};

/// The stage `amdgpu`, from IR to a code object. It applies the edits to the backend's passes. The toolchain and the
/// edits must outlive it.
oracles::Stage backend_stage(const llvm_ir::Toolchain& toolchain, const Options& options, const Reference& reference,
                             std::span<const oracles::PassEdit> edits, Telling telling);

/// Excuses LLVM's refusal of a program that outgrows the chip, or the registers that Ravel allowed it, since that is no
/// bug.
oracles::Outcome excuse_limits(oracles::Outcome failure, const Options& options);

} // namespace ravel::amdgpu
