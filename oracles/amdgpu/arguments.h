#pragma once

#include "oracles/llvm/evaluator/kernel.h"
#include "oracles/settings.h"

namespace ravel::amdgpu {

struct Call {
  llvm_ir::KernelCall call;
  /// The settings that repeat it alone, as in `launch=64x1x1/1x1x1,args=zeros(256),7`.
  std::string settings;
};

/// How a user's kernel is to be called, from the settings `kernel`, `launch` and `args`.
struct Calls {
  llvm_ir::Signature signature;
  /// One if every argument is given. Otherwise several, with generated values that are the same on every run.
  std::vector<Call> calls;
};

/// `functions` are the module's. The error names the setting that does not fit it.
Result<Calls> make_calls(const oracles::Artifact& module, std::span<const llvm_ir::Signature> functions,
                         const oracles::Settings& settings);

} // namespace ravel::amdgpu
