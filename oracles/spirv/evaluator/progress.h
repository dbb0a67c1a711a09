#pragma once

#include "oracles/spirv/evaluator/convergence.h"

#include <map>
#include <set>

namespace ravel::spirv::evaluator {

/// How far a lane has come: the place and the iteration of each loop that it is in, the place of each call, and last
/// the place of its instruction. Progress only grows as the lane runs. So if lanes wait and those with the least
/// progress go on, no lane can still reach an instance of an instruction that others have run.
///
/// Lanes with equal progress are those that meet under maximal reconvergence. The extension lets paths join only where
/// it also makes lanes rejoin, apart from the cases of a switch.
using Progress = std::vector<uint64_t>;

/// Measures the progress of lanes in one valid module.
class ProgressMeter {
public:
  explicit ProgressMeter(const Module& module);

  /// With `ends_loops_early`, a loop does not count for a lane that can no longer reach its back edge.
  void measure(const Convergence& lane, const Block& block, const Instruction& instruction, bool ends_loops_early,
               Progress& progress);

private:
  uint64_t place(const Block& block, const Instruction& instruction) const;
  /// The labels of the blocks from which a path leads back to a loop's header.
  const std::set<Id>& cycle_of(Id header);

  /// The rank of each block, by its label. Every branch but a back edge goes to a higher rank.
  std::vector<uint32_t> ranks_;
  std::vector<std::vector<Id>> predecessors_;
  std::map<Id, std::set<Id>> cycles_;
};

} // namespace ravel::spirv::evaluator
