#pragma once

#include "ir/program.h"
#include "support/result.h"

#include <span>

namespace ravel::vm {

/// Bounds the compiler's time and memory: the values live into each block of a function, summed.
constexpr size_t max_live_ranges = size_t{1} << 26;

/// Which values of a function are still needed, and where. Blocks that cannot be reached do not count.
class Liveness {
public:
  static Result<Liveness> compute(const ir::Function& function);

  /// The reachable blocks, each after its dominators.
  std::span<const ir::BlockId> order() const { return order_; }
  bool used(ir::ValueId value) const { return used_[value]; }
  /// Sorted, and without the block's parameters.
  std::span<const ir::ValueId> live_in(ir::BlockId block) const { return live_in_[block]; }
  bool is_live_in(ir::BlockId block, ir::ValueId value) const;
  /// Sorted: what the terminator reads, and what is live into any of its targets.
  std::span<const ir::ValueId> live_at_end(ir::BlockId block) const { return live_at_end_[block]; }
  /// For each operand of the block's instructions, in order: whether nothing reads its value afterwards.
  const std::vector<bool>& last_uses(ir::BlockId block) const { return last_uses_[block]; }

private:
  Result<> find_live_ranges(const ir::Function& function);
  void find_last_uses(const ir::Function& function);

  std::vector<ir::BlockId> order_;
  IndexVector<ir::ValueId, bool> used_;
  IndexVector<ir::BlockId, std::vector<ir::ValueId>> live_in_;
  IndexVector<ir::BlockId, std::vector<ir::ValueId>> live_at_end_;
  IndexVector<ir::BlockId, std::vector<bool>> last_uses_;
};

} // namespace ravel::vm
