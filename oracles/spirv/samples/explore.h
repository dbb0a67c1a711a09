#pragma once

#include "oracles/spirv/samples/blueprint.h"

namespace ravel::spirv {

/// One search for a shader's inputs.
struct Exploration {
  ir::Dimensions group_count{1, 1, 1};
  uint32_t subgroup_size = 32;
  /// Whether an input is of use although lanes race on it.
  bool allows_races = false;
  /// The most steps that all lanes together may take in one run.
  uint64_t run_budget = 0;
  /// The most inputs to keep.
  size_t limit = 0;
};

struct Explored {
  /// The inputs on which the shader runs to its end, and is defined. The first ones together reach all the edges that
  /// any input does.
  std::vector<MadeRun> runs;
  /// The first input that was tried.
  ShaderRun first;
  /// How many runs each incident has made useless, by its reason and message.
  std::map<std::pair<Incident::Reason, std::string>, uint32_t> incidents;
};

/// Runs a valid module on the inputs that oracles/search proposes, for a number of steps that is the same on every
/// machine.
Explored explore(const Module& module, const Interface& interface, const Given& given, const Exploration& how);

/// Whether an evaluation has changed any of its run's buffers.
bool has_effect(const Evaluation& evaluation, const ShaderRun& run);
/// The number of blocks that can be reached from the entry of their function.
uint32_t reachable_blocks(const Module& module);

} // namespace ravel::spirv
