// Tries launches of fewer lanes, each of which keeps its row of inputs: the failing lane alone or with one other, then
// halves, then one lane fewer.
#include "reducers/editing.h"

#include <numeric>

namespace ravel::reducers {

using namespace ir;

namespace {

constexpr uint32_t partners = 5;

/// Lane n of the new launch gets the row of old lane `lanes[n]`.
Edit relaunch(Launch launch, std::vector<uint32_t> lanes) {
  return [launch, lanes = std::move(lanes)](Case& subject) {
    std::vector<uint32_t> rows;
    for (uint32_t lane : lanes)
      rows.insert(rows.end(), subject.inputs.row(lane).begin(), subject.inputs.row(lane).end());
    subject.inputs.per_lane = std::move(rows);
    subject.launch = {launch.group_size, launch.group_count, subject.launch.wave_size};
  };
}

Edit one_group(std::vector<uint32_t> lanes) {
  const Launch launch{{static_cast<uint32_t>(lanes.size()), 1, 1}};
  return relaunch(launch, std::move(lanes));
}

/// Keeps the lanes whose ids the smaller launch also has.
Edit crop(const Launch& old_launch, const Launch& launch) {
  const auto number = [](const Dimensions& id, const Dimensions& size) {
    return id[0] + (size[0] * (id[1] + (size[1] * id[2])));
  };
  std::vector<uint32_t> lanes(launch.lanes());
  for (uint32_t lane = 0; lane < lanes.size(); ++lane)
    lanes[lane] = (number(launch.group_id(lane), old_launch.group_count) * old_launch.lanes_per_group()) +
                  number(launch.lane_id(lane), old_launch.group_size);
  return relaunch(launch, std::move(lanes));
}

} // namespace

Edits shrink_launch(const Case& subject, const Profile& profile) {
  const Launch& launch = subject.launch;
  const uint32_t failing = profile.failing_lane();
  Edits edits{one_group({failing})};

  // These edits keep only the failing lane's group: whole, and then without a run of the other lanes.
  std::vector<uint32_t> group(launch.lanes_per_group());
  // NOLINTNEXTLINE(modernize-use-ranges): not in GCC 12
  std::iota(group.begin(), group.end(), failing - (failing % launch.lanes_per_group()));
  // Most bugs of divergence need just one other lane that goes another way, and a neighbour shares its wave.
  for (uint32_t distance = 1; distance <= partners; ++distance)
    if (const uint32_t other = (failing - group[0]) ^ distance; other < group.size())
      edits.push_back(one_group({std::min(failing, group[other]), std::max(failing, group[other])}));
  edits.push_back(one_group(group));
  // A shader's waves must be whole, so these edits keep or drop a whole wave.
  if (const uint32_t wave = launch.wave_size; wave != 0 && wave < group.size()) {
    const auto start = group.begin() + (ptrdiff_t{failing - group[0]} / wave * wave);
    edits.push_back(one_group({start, start + std::min<ptrdiff_t>(wave, group.end() - start)}));
    edits.push_back(one_group({group.begin(), group.end() - wave}));
  }
  for (size_t run = group.size() / 2; run > 0 && run * 8 >= group.size(); run /= 2)
    for (size_t start = 0; start < group.size(); start += run) {
      std::vector<uint32_t> kept = group;
      std::erase_if(kept, [&](uint32_t lane) { return lane != failing && lane - group[start] < run; });
      edits.push_back(one_group(std::move(kept)));
    }

  for (Dimensions Launch::* sizes : {&Launch::group_count, &Launch::group_size})
    for (size_t dimension = 0; dimension < 3; ++dimension) {
      const uint32_t size = (launch.*sizes)[dimension];
      for (uint32_t smaller : {1U, size / 2, size - 1}) {
        Launch cropped = launch;
        (cropped.*sizes)[dimension] = std::max(smaller, 1U);
        edits.push_back(crop(launch, cropped));
      }
    }
  return edits;
}

} // namespace ravel::reducers
