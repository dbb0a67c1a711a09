#pragma once

#include "ir/case.h"

#include <optional>
#include <string>

namespace ravel::ir {

// A case that exceeds any of these limits is invalid.

/// The most instructions and terminators that one lane may run. A program that the pipeline has transformed may run
/// more.
constexpr uint64_t max_steps = 100'000;
/// The most entries in one lane's trace, the result included. It must be a power of two.
constexpr uint32_t max_trace_entries = 256;
/// The most frames on one lane's stack.
constexpr uint32_t max_call_depth = 64;
constexpr uint32_t max_group_lanes = 1024;
constexpr uint32_t max_lanes = 65'536;
/// The most words in a lane's array, and likewise in a lane's global memory.
constexpr uint32_t max_array_words = 4096;
/// The most words of global memory, summed over all lanes.
constexpr uint32_t max_global_words = 1 << 20;
constexpr uint32_t max_input_words = 65'536;
constexpr uint32_t max_shared_words = 2048;
constexpr uint32_t least_wave_size = 4;
constexpr uint32_t max_wave_size = 64;
/// The most blocks in one function, if lanes meet and rejoin at post-dominators.
constexpr uint32_t max_meeting_blocks = 10'000;
/// The most blocks, summed over all functions.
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
  /// The most blocks, summed over all functions.
  uint32_t blocks = max_blocks;
  uint32_t lanes = max_lanes;
  uint32_t group_lanes = max_group_lanes;
  /// The largest size of a group in each dimension.
  Dimensions group_size{max_group_lanes, max_group_lanes, max_group_lanes};
  /// The one wave size that the target takes, or 0 if it takes any.
  uint32_t wave_size = 0;
  /// Whether SPIR-V's rules hold for a case with wave ops: a group is one row of whole waves, and without maximal
  /// reconvergence, lanes meet only as a whole group.
  bool subgroups = false;
  /// The percentage of the generator's cases that have lanes that interact, if the features allow any to.
  uint32_t interaction_percent = 50;
};

/// The limit that a valid case exceeds, as a short reason with no figures from the case, so that it can be counted.
std::optional<std::string> exceeded_limit(const Case& subject, const Limits& limits);

} // namespace ravel::ir
