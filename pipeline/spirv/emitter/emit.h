#pragma once

#include "pipeline/buffers.h"
#include "support/result.h"

#include <spirv/unified1/spirv.h>

#include <vector>

namespace ravel::spirv {

/// The bindings, in descriptor set 0, of the two buffers of pipeline/buffers.h.
constexpr uint32_t input_binding = 0;
constexpr uint32_t trace_binding = 1;

/// The features for which a module declares a capability, and so which a device may lack.
inline constexpr auto feature_capabilities =
    std::to_array<std::pair<ir::Feature, SpvCapability>>({{ir::Feature::I8, SpvCapabilityInt8},
                                                          {ir::Feature::I16, SpvCapabilityInt16},
                                                          {ir::Feature::I64, SpvCapabilityInt64},
                                                          {ir::Feature::F16, SpvCapabilityFloat16},
                                                          {ir::Feature::F64, SpvCapabilityFloat64}});

/// The features that the emitter takes. Some are missing because a shader's pointers cannot be values, and Vulkan does
/// not promise how floats round.
constexpr ir::Features emitted_features = ir::all_features.without(
    {ir::Feature::Pointers, ir::Feature::FlatPointers, ir::Feature::Ieee, ir::Feature::WideAtomics});
/// The features that need SPIR-V 1.3.
constexpr ir::Features subgroup_features{ir::Feature::Waves, ir::Feature::ExactWaves, ir::Feature::Reconvergence};

/// The control hints that merge declarations carry.
enum class Hints : uint8_t {
  None,
  /// Loops have Unroll, and selections have Flatten.
  Flatten,
  /// Loops have DontUnroll, and selections have DontFlatten.
  Keep,
};

struct EmitOptions {
  /// The x of SPIR-V 1.x, from 0 to 6.
  uint32_t minor_version = 3;
  /// Uses the variables of each function's `MemoryForm` in the place of phis.
  bool variables = false;
  /// With `variables`, uses the demoted `MemoryForm`.
  bool demoted = false;
  /// Blocks stand in the case's order, not construct by construct. Either way, a block's dominators move before it.
  bool case_order = false;
  Hints hints = Hints::None;
  /// A yielded value reaches its trace by way of the previous lane, workgroup memory and two workgroup barriers. That
  /// is defined only where control flow is uniform for the group, which the caller must establish.
  bool barriers = false;
  /// If set, plain stores take the place of the trace, and blocks have no names.
  pipeline::PlainOutput* plain = nullptr;
  /// With `plain`, leaves out the stores too, so that the shader has no output.
  bool silent = false;
};

/// A verified case as a Vulkan compute shader whose entry point is `main`.
///
/// Each block becomes one block, with the same edges and declarations, whether or not they obey SPIR-V's rules. Nothing
/// else in the module can break a rule, only the idioms of `wave_echo` add blocks, and the only other functions are
/// single blocks, or with barriers those of reconverge.h. Block 3 of `@f` is named `f.b3`. Poison is OpUndef. A yield
/// adds its trace entry and branches.
///
/// Vulkan does not say which lanes form a subgroup. So a case with a wave size must be run with full subgroups of that
/// size, and its lanes take their numbers from their subgroups.
///
/// Fails on recursion, an indirect call, a feature outside `emitted_features`, or a size beyond SPIR-V's limits. The
/// message has no figures from the case.
Result<std::vector<uint32_t>> emit(const ir::Case& subject, const EmitOptions& options = {});

} // namespace ravel::spirv
