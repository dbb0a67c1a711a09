#pragma once

#include "fuzzers/generators/generate.h"

// Lanes that interact are added to a finished case. The interpreter says where its lanes are together, and each
// addition is kept only if the case is still valid. So every family of graph gets them, wherever the rules allow.

namespace ravel::fuzzers {

struct InteractionPlan {
  /// The kinds of interaction to add. It is empty for a case whose lanes stay apart.
  ir::Features features;
  uint32_t wave_size = 0;
  bool second_group = false;
  /// The options with which to generate the case that the interactions are added to.
  GeneratorOptions options;
};

InteractionPlan plan_interactions(Choices& choices, const GeneratorOptions& options);

/// Adds the planned interactions to a case that was generated with the plan's options. The case stays as it is if the
/// additions would exceed the limits of `options`.
void add_interactions(ir::Case& subject, const InteractionPlan& plan, const GeneratorOptions& options,
                      Choices& choices);

} // namespace ravel::fuzzers
