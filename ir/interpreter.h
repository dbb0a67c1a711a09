#pragma once

#include "ir/case.h"
#include "ir/cell.h"
#include "ir/limits.h"
#include "ir/verify.h"

#include <expected>

namespace ravel::ir {

/// Why a lane has no trace.
struct Stop {
  enum class Reason : uint8_t {
    // clang-format off
    Unreachable, Steps, TraceLength, CallDepth, Poison, OutOfBounds, OpenFloat,
    PartedWave, PartedGroup, OpenMeeting, AbsentLane, VaryingLane, Race, Unwritten,
    // clang-format on
  };
  Reason reason = Reason::Unreachable;
  uint32_t lane = 0;
  Place place;
};
Violation to_violation(const Stop& stop);

/// Watches lanes run, one whole lane after another. Lanes that interact first run together unwatched, and then each
/// again alone, with the answers that it got.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void on_lane(uint32_t /*lane*/) {}
  /// Called when a lane enters a block, by an edge or by a call.
  virtual void on_block(FunctionId /*function*/, BlockId /*block*/) {}
  /// Follows `on_block`, if `RunOptions::follows_paths` is set. Lanes are together where their paths are equal.
  virtual void on_path(FunctionId /*function*/, BlockId /*block*/, std::optional<uint64_t> /*path*/) {}
  /// Called when a lane is about to take this edge of the block's terminator.
  virtual void on_edge(FunctionId /*function*/, BlockId /*block*/, uint32_t /*edge*/) {}
  /// Called when an instruction's result or a block parameter gets a value. The observer may change the value, within
  /// its type. For a vector or an aggregate, `bits` is the first scalar.
  virtual void on_value(FunctionId /*function*/, ValueId /*value*/, uint64_t& /*bits*/) {}
  /// Follows `on_value` for a vector or an aggregate, with all its scalars.
  virtual void on_composite(FunctionId /*function*/, ValueId /*value*/, std::span<const Cell> /*scalars*/) {}
};

struct RunOptions {
  uint64_t step_budget = max_steps;
  Observer* observer = nullptr;
  bool follows_paths = false;
};

struct LaneRun {
  Trace trace;
  uint64_t steps = 0;
};

/// The reference run of a case: one trace and one step count for each lane.
struct Run {
  std::vector<Trace> traces;
  std::vector<uint64_t> steps;
};

// The reference interpreter, for verified cases. Poison flows through ops, block arguments, calls and the array, and a
// `select` ignores it in the unchosen arm. It stops a lane where a value is needed, as at a branch or in a trace.

/// Runs one lane. If lanes interact, this runs the lane's whole group, and fails if any lane of it does.
std::expected<LaneRun, Stop> run_lane(const Case& subject, uint32_t lane, const RunOptions& options = {});
std::expected<Run, Stop> run(const Case& subject, const RunOptions& options = {});

} // namespace ravel::ir
