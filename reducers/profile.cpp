#include "reducers/profile.h"

#include "support/assert.h"

#include <algorithm>

namespace ravel::reducers {

using namespace ir;

class Profile::Recorder final : public Observer {
public:
  explicit Recorder(Profile& profile) : profile_(profile) {}

  void on_lane(uint32_t lane) override { lane_ = lane; }

  void on_edge(FunctionId function, BlockId block, uint32_t edge) override {
    EdgeCounts& counts = profile_.edges_[function][block][edge];
    ++counts.all_lanes;
    counts.failing_lane += lane_ == profile_.failing_lane_ ? 1 : 0;
  }

  void on_value(FunctionId function, ValueId value, uint64_t& bits) override {
    if (auto& seen = profile_.values_[lane_]; !seen.empty() && !seen[function][value])
      seen[function][value] = bits;
  }

  void on_composite(FunctionId function, ValueId value, std::span<const Cell> scalars) override {
    if (lane_ != profile_.failing_lane_)
      return;
    if (const auto [entry, is_new] = profile_.composites_.try_emplace({function, value}); is_new)
      std::ranges::transform(scalars, std::back_inserter(entry->second), &Cell::bits);
  }

private:
  Profile& profile_;
  uint32_t lane_ = 0;
};

Profile::Profile(const Case& subject, uint32_t failing_lane)
    : failing_lane_(std::min(failing_lane, subject.launch.lanes() - 1)), values_(subject.launch.lanes()) {
  for (const Function& function : subject.program.functions) {
    auto& blocks = edges_.emplace_back();
    for (const Block& block : function.blocks)
      blocks.emplace_back(block.terminator.edges.size());
    for (uint32_t lane = 0; lane < values_.size(); ++lane)
      if (lane == failing_lane_ || values_.size() <= max_recorded_lanes)
        values_[lane].emplace_back(function.value_types.size());
  }
  Recorder recorder(*this);
  const auto finished = run(subject, {.observer = &recorder});
  RAVEL_ASSERT(finished.has_value());
  longest_run_ = std::ranges::max(finished->steps);
}

std::vector<uint64_t> Profile::first_scalars(FunctionId function, ValueId value) const {
  if (const auto found = composites_.find({function, value}); found != composites_.end())
    return found->second;
  const auto& scalar = values_[failing_lane_][function][value];
  return scalar ? std::vector{*scalar} : std::vector<uint64_t>();
}

uint64_t Profile::first_value(FunctionId function, ValueId value, uint32_t lane) const {
  return values_[lane].empty() ? 0 : values_[lane][function][value].value_or(0);
}

} // namespace ravel::reducers
