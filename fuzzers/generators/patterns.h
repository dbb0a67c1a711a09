#pragma once

#include "ir/program.h"
#include "support/enum_set.h"

namespace ravel::fuzzers {

/// Something that people write, found by analysing a finished program. `pattern_table` defines each.
enum class Pattern : uint8_t {
  LongLivedVariable,
  AssignedInInnerLoop,
  LoadedInLoop,
  CopiedVariable,
  ConstantFlag,
  FlagEndsLoop,
  StateMachine,
  ShortCircuit,
  RepeatedCondition,
  ConstantTrips,
  BreakOrContinue,
  HelperWithEarlyReturn,
  Sparse,
};
using Patterns = EnumSet<Pattern>;

struct PatternInfo {
  Pattern pattern;
  std::string_view name;
  std::string_view summary;
};

inline constexpr auto pattern_table = std::to_array<PatternInfo>({
    {Pattern::LongLivedVariable, "long-lived-variable",
     "a variable, overwritten with constants or inputs in two blocks, that is read two or more joins later"},
    {Pattern::AssignedInInnerLoop, "assigned-in-inner-loop",
     "such a variable that is overwritten in a nested cycle, and read outside that"},
    {Pattern::LoadedInLoop, "loaded-in-loop", "an input word that is loaded in a cycle and read, unchanged, after it"},
    {Pattern::CopiedVariable, "copied-variable", "a phi that is passed to another while it is still needed"},
    {Pattern::ConstantFlag, "constant-flag", "a cond_br on a variable, or its opposite, that is only set and cleared"},
    {Pattern::FlagEndsLoop, "flag-ends-loop", "such a branch that leaves a cycle in which its flag is assigned"},
    {Pattern::StateMachine, "state-machine",
     "a switch or a test for equality, in a cycle, on a variable that holds three or more constants and nothing else"},
    {Pattern::ShortCircuit, "short-circuit", "a && b or a || b, as two branches with a common target or as a phi"},
    {Pattern::RepeatedCondition, "repeated-condition", "two cond_brs on one value, or on equal compares"},
    {Pattern::ConstantTrips, "constant-trips", "a cycle's exit on a counter with a constant start, step and bound"},
    {Pattern::BreakOrContinue, "break-or-continue",
     "a cond_br with one arm that leaves a cycle and one that starts its next trip"},
    {Pattern::HelperWithEarlyReturn, "helper-with-early-return", "a callee with several returns and several results"},
    {Pattern::Sparse, "sparse", "six or more blocks, with at most three instructions a block besides constants"},
});

/// The patterns in the reachable blocks of a verified program.
Patterns patterns_of(const ir::Program& program);

} // namespace ravel::fuzzers
