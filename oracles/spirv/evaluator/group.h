#pragma once

#include "oracles/spirv/evaluator/lane.h"
#include "oracles/spirv/evaluator/progress.h"

namespace ravel::spirv::evaluator {

/// The numbers below `count`, in one of the orders that a `Schedule` names.
std::vector<uint32_t> in_order(uint32_t count, uint32_t order);

/// Runs the groups of a dispatch, one at a time.
///
/// A lane runs alone until it comes to a barrier, a subgroup instruction or an atomic, and waits there. The lanes with
/// the least progress then run their instruction together and go on. A workgroup barrier opens when all wait at it.
class GroupRunner {
public:
  GroupRunner(Machine& machine, const Module& module, const ir::Launch& launch);

  void run(uint32_t group);

private:
  /// Some lanes, in the order of their turns.
  using Lanes = std::vector<Lane*>;

  void run_to_group_barrier(const Lanes& team);
  void resume(Lane& lane);
  /// `arrived` are all the lanes of a team that have the least progress.
  void meet(const Lanes& arrived);
  void meet_in_subgroup(std::span<Lane*> lanes, bool group_is_uniform);
  void run_together(std::span<Lane*> tangle);
  /// Lets all the lanes pass a workgroup barrier. Returns false if the group has ended.
  bool pass_group_barrier(const Lanes& all);
  void order_memory(std::span<Lane* const> lanes, Reach reach);

  uint32_t lanes_in(uint32_t subgroup) const;
  Progress& progress_of(const Lane& lane) { return progress_[lane.number() % progress_.size()]; }
  bool stopped() const { return machine_.evaluation.stop.has_value(); }

  Machine& machine_;
  const Layout& layout_;
  const Schedule& schedule_;
  ir::Launch launch_;
  std::vector<uint32_t> turns_;
  /// For each lane of a group: the number of its subgroup times the size of a subgroup, plus its index in the subgroup.
  std::vector<uint32_t> seating_;
  std::optional<ProgressMeter> meter_;
  std::vector<Progress> progress_;
  uint64_t steps_in_step_ = 0;
};

} // namespace ravel::spirv::evaluator
