#pragma once

#include "oracles/llvm/evaluator/machine.h"

namespace ravel::llvm_ir {

/// How far a paused lane has come.
struct Progress {
  /// The lane's time: the path of calls to its step, with the iteration of each cycle on the way. Two lanes are
  /// converged, in LLVM's maximal relation, if their times are equal. A lane's time only grows.
  std::vector<uint64_t> time;
  /// A hash of the path of calls and of the step's block.
  uint64_t site = 0;
  bool in_cycle = false;
  bool in_irreducible_cycle = false;
};

/// Finds how far a lane has come. It overwrites `progress`, whose storage is used again.
void find_progress(const PausedLane& lane, Progress& progress);

/// Puts a lane into the same iterations as another at the same site.
void align_iterations(PausedLane& lane, const PausedLane& other);

} // namespace ravel::llvm_ir
