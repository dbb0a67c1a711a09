#pragma once

#include "ir/interpreter.h"

#include <map>

namespace ravel::reducers {

/// What the lanes of a valid case did. It tells the passes which edits leave the failing lane's run as it was.
class Profile {
public:
  Profile(const ir::Case& subject, uint32_t failing_lane);

  uint32_t failing_lane() const { return failing_lane_; }
  uint64_t longest_run() const { return longest_run_; }

  struct EdgeCounts {
    uint64_t all_lanes = 0;
    uint64_t failing_lane = 0;
  };
  /// How often lanes took each edge of the block's terminator.
  std::span<const EdgeCounts> edges(ir::FunctionId function, ir::BlockId block) const {
    return edges_[function][block];
  }

  /// The bits that a lane first gave a value, or those of its first scalar. It is zero if the lane gave it none, or if
  /// the launch is large and this is not the failing lane.
  uint64_t first_value(ir::FunctionId function, ir::ValueId value, uint32_t lane) const;
  uint64_t first_value(ir::FunctionId function, ir::ValueId value) const {
    return first_value(function, value, failing_lane_);
  }
  /// The scalars that the failing lane first gave a value of any type. The list is empty if the lane gave it none.
  std::vector<uint64_t> first_scalars(ir::FunctionId function, ir::ValueId value) const;

  /// Launches up to this size have every lane's values recorded.
  static constexpr uint32_t max_recorded_lanes = 128;

private:
  class Recorder;

  uint32_t failing_lane_;
  uint64_t longest_run_ = 0;
  IndexVector<ir::FunctionId, IndexVector<ir::BlockId, std::vector<EdgeCounts>>> edges_;
  /// The failing lane's vectors and aggregates.
  std::map<std::pair<ir::FunctionId, ir::ValueId>, std::vector<uint64_t>> composites_;
  /// The first bits of each value, for each lane. A lane that is not recorded has an empty entry.
  std::vector<IndexVector<ir::FunctionId, IndexVector<ir::ValueId, std::optional<uint64_t>>>> values_;
};

} // namespace ravel::reducers
