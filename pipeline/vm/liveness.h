#pragma once

#include "pipeline/vm/value_set.h"
#include "support/result.h"

#include <span>

namespace ravel::vm {

/// Bounds the compiler's time and memory: how often a function's sets of live values may grow.
constexpr size_t max_liveness_steps = size_t{1} << 24;

/// Which values of a function are still needed, and where. Blocks that cannot be reached do not count.
class Liveness {
public:
  static Result<Liveness> compute(const ir::Function& function);

  /// The reachable blocks, each after its dominators.
  std::span<const ir::BlockId> order() const { return order_; }
  bool used(ir::ValueId value) const { return used_[value]; }
  /// The values that are live on entry to a block, not counting the block's parameters.
  const ValueSet& live_in(ir::BlockId block) const { return live_in_[block]; }
  /// The references that the block's terminator reads, or that are live into any of its targets, in sorted order.
  std::vector<ir::ValueId> references_at_end(ir::BlockId block) const;
  /// For each operand of the block's instructions, in order: whether nothing reads its value afterwards.
  const std::vector<bool>& last_uses(ir::BlockId block) const { return last_uses_[block]; }

private:
  Result<> find_live_ranges(const ir::Function& function);
  void find_last_uses(const ir::Function& function);

  std::vector<ir::BlockId> order_;
  IndexVector<ir::ValueId, bool> used_;
  /// For each word of a `ValueSet`, the bits that stand for references.
  std::vector<uint64_t> references_;
  IndexVector<ir::BlockId, ValueSet> live_in_;
  IndexVector<ir::BlockId, ValueSet> live_at_end_;
  IndexVector<ir::BlockId, std::vector<bool>> last_uses_;
};

} // namespace ravel::vm
