#pragma once

#include "ir/case.h"

#include <optional>
#include <string>

namespace ravel::ir {

// A case beyond any of these is invalid.

/// Instructions and terminators that one lane may run. The pipeline's output is given more.
constexpr uint64_t max_steps = 100'000;
/// Entries in one lane's trace, the result included. A power of two.
constexpr uint32_t max_trace_entries = 256;
/// Frames on one lane's stack.
constexpr uint32_t max_call_depth = 64;
constexpr uint32_t max_group_lanes = 1024;
constexpr uint32_t max_lanes = 65'536;
/// In the array, and in a lane's global memory.
constexpr uint32_t max_array_words = 4096;
/// Over all lanes.
constexpr uint32_t max_global_words = 1 << 20;
constexpr uint32_t max_input_words = 65'536;
constexpr uint32_t max_shared_words = 2048;
constexpr uint32_t least_wave_size = 4;
constexpr uint32_t max_wave_size = 64;
/// In a function, if lanes meet and rejoin at post-dominators.
constexpr uint32_t max_meeting_blocks = 10'000;
/// Over all functions.
constexpr uint32_t max_blocks = 2'000'000;

/// What one target can take. The generator stays within it, and any other case is skipped.
struct Limits {
  Features features = basic_features;
  bool recursion = true;
  bool indirect_calls = true;
  bool yields = true;
  /// Whether a function that can call itself may also yield, itself or through a callee.
  bool recursive_yields = true;
  /// Every lane of a group must reach each yield together, under branches whose conditions depend on no lane id or
  /// lane input. Only the generator acts on this; the oracle that asks for it proves it.
  bool uniform_yields = false;
  /// Asks the generator for at least one yield that runs. A case without one is not skipped.
  bool prefer_yields = false;
  /// Whether yields cost the target no more than other blocks do, because their lowering keeps its frame in memory.
  bool cheap_yields = false;
  /// Over all functions.
  uint32_t blocks = max_blocks;
  uint32_t lanes = max_lanes;
  uint32_t group_lanes = max_group_lanes;
  /// For each dimension of a group.
  Dimensions group_size{max_group_lanes, max_group_lanes, max_group_lanes};
  /// 0 if the target takes any.
  uint32_t wave_size = 0;
  /// Whether SPIR-V's rules hold for a case with wave ops: a group is one row of whole waves, and short of maximal
  /// reconvergence, lanes meet only as a whole group.
  bool subgroups = false;
  /// How many of the generator's cases have lanes that interact, if the features allow any to.
  uint32_t interaction_percent = 50;
};

/// The limit that a valid case exceeds, as a short reason with no figures from the case, so that it can be counted.
std::optional<std::string> exceeded_limit(const Case& subject, const Limits& limits);

} // namespace ravel::ir
