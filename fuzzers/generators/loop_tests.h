#pragma once

#include "fuzzers/generators/locals.h"
#include "fuzzers/generators/routes.h"

namespace ravel::fuzzers {

/// The nearest dominator of a block that lies outside the block's innermost cycle.
ir::BlockId before_cycle(const ir::ShapeAnalysis& analysis, ir::BlockId block);

/// Ends some of a function's cycles as people do: `for (i = 0; i < 3; ++i)`, or `while (!done)`. Both need code in
/// several blocks, so they are planned before any block but the first is written.
class LoopTests {
public:
  LoopTests(const ir::ShapeAnalysis& analysis, const Routes& routes, Values& values, Locals& locals);

  void plan();
  /// Writes the condition of the current block, if it is one of these tests.
  std::optional<ir::ValueId> condition(ir::BlockId block, bool uniform);
  /// Whether the block ends in a `cond_br` that lanes may take either way, and has no condition planned.
  bool is_open_branch(ir::BlockId block) const;
  /// The edge by which a block's guard leaves, to be used in the place of `Routes::way_out`. The two differ because a
  /// branch that sets a loop's flag becomes a guard, and one in a counted loop need not be a guard.
  std::optional<uint32_t> way_out(ir::BlockId block) const { return ways_out_[block]; }

private:
  struct Test {
    /// A counter or a flag.
    ir::ValueId variable;
    /// Whether the condition is true when the loop ends.
    bool leaves_if_true = false;
    /// For a flag, whether the condition is the flag's negation.
    bool inverted = false;
    /// A counter runs between `low` and `high`, upwards if it `rises`.
    uint32_t low = 0;
    uint32_t high = 0;
    bool rises = true;
    /// Whether the counter is sure to land exactly on its bound.
    bool exact = false;
  };

  std::optional<uint32_t> edge_out(ir::BlockId block) const;
  bool on_each_trip(ir::BlockId block, ir::CycleId cycle) const;
  bool plan_flag(ir::BlockId block, uint32_t out);
  void plan_counter(ir::BlockId block, uint32_t out);
  void relieve_guards(ir::CycleId cycle);
  ir::ValueId compare_counter(const Test& test, bool uniform);

  const ir::ShapeAnalysis& analysis_;
  const Routes& routes_;
  Values& values_;
  Locals& locals_;
  Choices& choices_;
  IndexVector<ir::BlockId, std::optional<uint32_t>> ways_out_;
  std::map<ir::BlockId, Test> tests_;
  /// The blocks of each cycle that have an edge to one of its entries.
  IndexVector<ir::CycleId, std::vector<ir::BlockId>> latches_;
};

} // namespace ravel::fuzzers
