#pragma once

#include "fuzzers/generators/routes.h"
#include "fuzzers/generators/values.h"

namespace ravel::fuzzers {

/// Decides the branches of one function, so that lanes spread over the graph and still return.
class Conditions {
public:
  Conditions(const ir::ShapeAnalysis& analysis, const Routes& routes, const Swarm& swarm, Values& values,
             Choices& choices)
      : analysis_(analysis), routes_(routes), swarm_(swarm), values_(values), choices_(choices) {}

  /// The condition of the current block's `cond_br`.
  ir::ValueId branch(ir::BlockId block, bool uniform);
  /// The selector of the current block's `switch`. Also draws its case values.
  ir::ValueId selector(ir::BlockId block, bool uniform, std::vector<uint32_t>& case_values);

private:
  bool may_take(ir::BlockId block, size_t edge) const;
  uint32_t appeal(ir::BlockId block, size_t edge) const;
  ir::ValueId known(bool truth, bool uniform);
  ir::ValueId free(bool uniform, uint32_t chance);
  ir::ValueId counter(ir::BlockId block, bool uniform, std::optional<Word> start, ir::Type type = ir::Type::I32);
  ir::ValueId count(Guard kind, ir::BlockId block, bool uniform, Word trips, bool negate);
  ir::ValueId guard(ir::BlockId block, bool uniform, bool negate);
  ir::ValueId bounded_guard(Guard kind, ir::BlockId block, bool uniform, bool negate);

  const ir::ShapeAnalysis& analysis_;
  const Routes& routes_;
  const Swarm& swarm_;
  Values& values_;
  Choices& choices_;
};

} // namespace ravel::fuzzers
