#include "oracles/amdgpu/launches.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

using Sizes = std::vector<ir::Dimensions>;

/// A kernel that shares memory is mostly written for one size, a power of two. Any other kernel first gets a size that
/// leaves its last wave partly empty, in either wave size.
Sizes usual_sizes(const llvm_ir::Outline& outline, uint32_t largest) {
  Sizes sizes;
  if (outline.reads_lane_id[2])
    sizes = {outline.shares ? ir::Dimensions{8, 8, 4} : ir::Dimensions{5, 4, 4}, {4, 4, 4}};
  if (outline.reads_lane_id[1] && outline.shares)
    sizes.insert(sizes.end(), {{16, 16, 1}, {8, 8, 1}, {32, 8, 1}, {32, 32, 1}});
  else if (outline.reads_lane_id[1])
    sizes.insert(sizes.end(), {{10, 8, 1}, {8, 8, 1}});
  if (outline.shares)
    sizes.insert(sizes.end(), {{std::min(largest, 256U), 1, 1}, {128, 1, 1}, {64, 1, 1}, {32, 1, 1}, {512, 1, 1}});
  else
    sizes.insert(sizes.end(), {{std::min(largest, 80U), 1, 1}, {64, 1, 1}, {32, 1, 1}});
  sizes.push_back({largest, 1, 1});
  return sizes;
}

} // namespace

std::vector<ir::Launch> suitable_launches(const llvm_ir::Outline& outline, const llvm_ir::LaunchDemands& demands) {
  std::vector<ir::Launch> launches;
  const auto add = [&](const ir::Dimensions& size, const ir::Dimensions& count) {
    const ir::Launch launch{demands.group_size.value_or(size), demands.fit({size, count}).group_count};
    if (demands.allow(launch) && std::ranges::count(launches, launch) == 0)
      launches.push_back(launch);
  };
  constexpr ir::Dimensions one{1, 1, 1};
  ir::Dimensions groups = one;
  for (size_t d = 0; d < groups.size(); ++d)
    groups[d] = outline.reads_group_id[d] ? 2 : 1;

  const Sizes sizes = usual_sizes(outline, std::min(demands.max_group_lanes, ir::max_group_lanes));
  for (const ir::Dimensions& count : {groups, {groups[0], 1, 1}, one})
    for (const ir::Dimensions& size : sizes)
      add(size, count);
  for (const uint32_t lanes : {16U, 4U, 2U})
    add({lanes, 1, 1}, one);
  const ir::Dimensions least{std::max(demands.min_group_lanes, 1U), 1, 1};
  add(least, groups);
  std::erase(launches, ir::Launch{demands.group_size.value_or(least), one});
  add(least, one);
  return launches;
}

} // namespace ravel::amdgpu
