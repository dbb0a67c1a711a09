#pragma once

#include "ir/interpreter.h"
#include "ir/joins.h"

// Runs the lanes of one group in step. A run that ends has the only traces that docs/waves.md allows: lanes meet only
// where the case's rule has them together, and shared memory refuses every access whose order could show.

namespace ravel::ir {

/// What a lane got from an op that needs the others.
struct Answer {
  const Instruction* instruction = nullptr;
  Cell result;
};

struct Member {
  LaneRun run;
  std::vector<Answer> answers;
};

/// Returns a `Member` for each lane of the group. `joins` may be null if the program has no barrier and no exact wave
/// op.
std::expected<std::vector<Member>, Stop> run_group(const Case& subject, uint32_t group, uint64_t step_budget,
                                                   const Joins* joins);

} // namespace ravel::ir
