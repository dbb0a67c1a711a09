#pragma once

#include "oracles/spirv/evaluator/values.h"

// The instructions that the lanes of a subgroup run together. subgroups.cpp has those that move values and ballots,
// and subgroup_folds.cpp has reductions and scans.

namespace ravel::spirv::evaluator {

struct Member {
  /// The lane's index within the subgroup.
  uint32_t index;
  Values* values;
};

/// The lanes of one subgroup that run one instance of an instruction.
struct Tangle {
  const Layout& layout;
  /// The lanes, by rising index. There is at least one.
  std::span<const Member> lanes;
  uint32_t subgroup_size;
  uint32_t junk;

  void leave_undefined(const Member& lane, const Slot& result) const {
    std::ranges::fill(lane.values->cells(result), Cell{junk, Marks::Undefined});
  }
};

/// Derivatives count too, since a quad of fragments computes them together.
bool is_subgroup_instruction(spv::Op opcode);

/// Gives each lane its result. Returns false if the evaluator lacks the instruction, its scope or its group operation.
bool compute_together(const Instruction& instruction, const Tangle& tangle);

/// Like `compute_together`, for an arithmetic instruction, which folds `value` within each cluster of `cluster_size`
/// lanes.
bool fold_together(spv::Op opcode, spv::GroupOperation operation, uint64_t cluster_size, const Slot& result, Id value,
                   const Tangle& tangle);

} // namespace ravel::spirv::evaluator
