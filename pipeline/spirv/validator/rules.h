#pragma once

#include "ir/graph.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ravel::spirv {

/// SPIR-V's universal limits on the constructs round a block, and on the cases of a switch.
constexpr uint32_t max_nesting_depth = 1023;
constexpr uint32_t max_switch_cases = 16'383;

/// Which rules apply.
struct Dialect {
  /// Whether the module has the Shader capability, under which all loops and selections must be declared.
  bool shader = true;
  /// Whether a conditional branch must have two different targets, as it must from SPIR-V 1.6.
  bool distinct_targets = false;
  bool maximal_reconvergence = false;
};

enum class Rule : uint8_t {
  // clang-format off
  Version, Label, EntryTarget, BlockOrder, MergePlacement, BranchOperand, DistinctTargets, Phi, Limit,
  SharedMerge, HeaderDominatesMerge, BackEdgeTarget, OneBackEdge, MergeIsContinue, HeaderDominatesContinue,
  ContinueDominatesBackEdge, BackEdgePostDominates,
  ConstructExit, ContinueExit, ContinueEntry, NestedMerge, ConstructEntry,
  SwitchDominatesCase, FallthroughFork, FallthroughJoin, FallthroughOrder, ConsecutiveTargets,
  UndeclaredSelection, Reconvergence,
  // clang-format on
};

/// The rule's name, as in `construct-exit`.
std::string_view name(Rule rule);
/// The section of the specification that has the rule, as in `2.11.3`.
std::string_view section(Rule rule);

/// A broken rule.
struct Breach {
  Rule rule = Rule::Label;
  /// A message that names the function and the blocks.
  std::string message;
  /// The function's position in its module or program. Blocks are positions in that function.
  uint32_t function = 0;
  std::vector<ir::BlockId> blocks;
  /// The branch or declaration at fault, if one is.
  std::optional<ir::Graph::Arc> edge;
  /// Whether this is only a doubt: another fair reading of the specification allows it, and nothing else is wrong.
  bool open = false;
};

/// The breach as text, as in `construct-exit: in %4, the branch from %9 to %12 ...`.
std::string to_string(const Breach& breach);

} // namespace ravel::spirv
