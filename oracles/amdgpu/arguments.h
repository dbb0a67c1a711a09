#pragma once

#include "oracles/llvm/evaluator/kernel.h"
#include "oracles/search/search.h"
#include "oracles/settings.h"

#include <algorithm>

namespace ravel::amdgpu {

struct Call {
  llvm_ir::KernelCall call;
  /// The settings that repeat it alone, as in `launch=64x1x1/1x1x1,args=zeros(256),7`.
  std::string settings;
};

/// The ways in which a user's kernel may be called, from the settings `kernel`, `launch` and `args`.
struct Calls {
  llvm_ir::Signature signature;
  /// The given one, or else those of `suitable_launches`.
  std::vector<ir::Launch> launches;
  /// For each parameter.
  std::vector<search::Slot> slots;
  /// What every call has: the given arguments, and the settings for more than its launch and arguments.
  Call common;
  /// How each given argument was written.
  std::vector<std::string> texts;

  bool vary() const { return !std::ranges::all_of(slots, &search::Slot::is_given); }
};

/// The input has a value for each slot.
Call make_call(const Calls& calls, const ir::Launch& launch, const search::Input& input);

/// `functions` are the module's. The error names the setting that does not fit it.
Result<Calls> make_calls(const oracles::Artifact& module, std::span<const llvm_ir::Signature> functions,
                         const oracles::Settings& settings);

} // namespace ravel::amdgpu
