#pragma once

#include "ir/case.h"
#include "support/enum_set.h"

#include <initializer_list>
#include <span>
#include <string_view>

namespace ravel::ir {

/// Something that a case has or lacks, found by analysing it. `summary` defines each. A cycle and its entries are
/// those of `Cycles`, and a phi is a parameter of any block but the first. Code that cannot be reached has no shape
/// but `UnreachableBlock` and the plain features.
enum class Shape : uint8_t {
  // clang-format off
  // Plain features.
  Switch, Call, IndirectCall, Recursion, Yield, I64, Ref, Array, Copy,
  // Shapes of the control-flow graph.
  Loop, NestedLoop, MultiLevelExit, SelfLoop, SharedHeader, LatchToTwoHeaders,
  Irreducible, NestedIrreducible, ThreeEntries, EntrySelfLoop, BranchToTwoEntries, LatchToTwoEntries,
  DuplicateEdge, DuplicateSwitchTarget, WideMerge, InfiniteLoop, DeadEnd, UnreachableBlock, SeveralReturns,
  YieldInLoop, SharedResume, CrossedArms,
  // Shapes of the instructions and values in the blocks.
  EmptyBlock, SelfLoopCall, EntryPhi, EntryI1Phi, CopyFeedsPhi, ArgumentSwap, ConstantCondition,
  DivergentBranch, ConditionAsData,
  I1RoundLoop, I1OutOfLoop, ExitOnInnerLoop, UniformAfterDivergentLoop, CompareAfterDivergentLoop,
  ReadAfterDivergentLoop, ManyLiveValues, RefAcrossYield,
  // Shapes of calls and of the launch.
  ManyArguments, LateI1Argument, IdInDeepCallee, YieldInCallee, PartialWave,
  // clang-format on
};

/// This is more values than most targets have registers for.
constexpr uint32_t many_live_values = 129;
constexpr uint32_t many_arguments = 33;
constexpr uint32_t wave_lanes = 32;

using ShapeSet = EnumSet<Shape>;

std::span<const Shape> all_shapes();
/// The shape's name, as in `branch-to-two-entries`.
std::string_view name(Shape shape);
/// The shape's definition, in a line.
std::string_view summary(Shape shape);
std::optional<Shape> find_shape(std::string_view name);

/// The shapes of a verified case.
ShapeSet shapes_of(const Case& subject);
/// The shapes that follow from one function's edges and terminator kinds alone, so the function needs no operands.
ShapeSet graph_shapes(const Function& function);

} // namespace ravel::ir
