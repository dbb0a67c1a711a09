#pragma once

#include "fuzzers/generators/loop_tests.h"

namespace ravel::fuzzers {

/// Decides the branches of one function, so that lanes spread over the graph and still return.
class Conditions {
public:
  Conditions(const ir::ShapeAnalysis& analysis, const Routes& routes, const Swarm& swarm, Values& values,
             Locals& locals, Choices& choices)
      : analysis_(analysis), routes_(routes), swarm_(swarm), values_(values), locals_(locals), choices_(choices),
        loop_tests_(analysis, routes, values, locals), written_(analysis.graph.size()) {}

  /// Plans the conditions. Call it after the locals are declared, and before any branch is written.
  void plan();
  /// Writes the condition of the current block's `cond_br`.
  ir::ValueId branch(ir::BlockId block, bool uniform);
  /// Writes the selector of the current block's `switch`, and draws its case values.
  ir::ValueId selector(ir::BlockId block, bool uniform, std::vector<uint32_t>& case_values);

private:
  bool may_take(ir::BlockId block, size_t edge) const;
  uint32_t appeal(ir::BlockId block, size_t edge) const;
  ir::ValueId known(bool truth, bool uniform);
  ir::ValueId draw_branch(ir::BlockId block, bool uniform);
  ir::ValueId free(ir::BlockId block, bool uniform, uint32_t chance);
  bool ends_short_circuit(ir::BlockId block) const;
  std::optional<ir::ValueId> merged(ir::BlockId block, bool uniform, uint32_t chance);
  std::optional<ir::ValueId> repeated(ir::BlockId block, bool uniform);
  std::optional<ir::ValueId> state(ir::BlockId block, std::span<const uint32_t> open, std::span<const uint32_t> labels);
  std::optional<uint32_t> edge_to_arm(ir::BlockId block) const;
  void plan_chain(ir::BlockId first);
  ir::ValueId draw_place(ir::BlockId block, bool uniform, uint32_t last, bool has_closed);
  ir::ValueId counter(ir::BlockId block, bool uniform, std::optional<Word> start, ir::Type type = ir::Type::I32);
  ir::ValueId count(Guard kind, ir::BlockId block, bool uniform, Word trips, bool negate);
  ir::ValueId guard(ir::BlockId block, bool uniform, bool negate);
  ir::ValueId bounded_guard(Guard kind, ir::BlockId block, bool uniform, bool negate);

  const ir::ShapeAnalysis& analysis_;
  const Routes& routes_;
  const Swarm& swarm_;
  Values& values_;
  Locals& locals_;
  Choices& choices_;
  LoopTests loop_tests_;
  /// One test in a chain of `else if`s on a state. It sends a lane along `edge` if the state equals `label`.
  struct Link {
    ir::ValueId state;
    uint32_t label;
    uint32_t edge;
  };
  std::map<ir::BlockId, Link> links_;
  /// The condition that has been written for each block so far.
  IndexVector<ir::BlockId, std::optional<Value>> written_;
};

} // namespace ravel::fuzzers
