#pragma once

#include "oracles/llvm/evaluator/kernel.h"
#include "oracles/search/search.h"
#include "oracles/settings.h"

#include <algorithm>

namespace ravel::amdgpu {

struct Call {
  llvm_ir::KernelCall call;
  /// The settings that repeat this one call, as in `launch=64x1x1/1x1x1,args=zeros(256),7`.
  std::string settings;
};

/// The ways in which a user's kernel may be called, from the settings `kernel`, `launch` and `args`.
struct Calls {
  llvm_ir::Signature signature;
  /// The launch that the user gave, or else those of `suitable_launches`.
  std::vector<ir::Launch> launches;
  /// What the search may vary, with one slot for each parameter.
  std::vector<search::Slot> slots;
  /// What all calls share: the arguments that the user gave, and the settings other than `launch` and `args`.
  Call common;
  /// How each given argument was written.
  std::vector<std::string> texts;

  bool vary() const { return !std::ranges::all_of(slots, &search::Slot::is_given); }
};

/// Makes the call for an input of the search, which has a value for each slot.
Call make_call(const Calls& calls, const ir::Launch& launch, const search::Input& input);

/// `functions` are the signatures of the module's functions. The error names the setting that does not fit the module.
Result<Calls> make_calls(const oracles::Artifact& module, std::span<const llvm_ir::Signature> functions,
                         const oracles::Settings& settings);

} // namespace ravel::amdgpu
