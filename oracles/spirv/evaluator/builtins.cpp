#include "oracles/spirv/evaluator/builtins.h"

namespace ravel::spirv::evaluator {
namespace {

using spv::BuiltIn;

/// A ballot with the bits from `first` up to `end`.
std::vector<uint32_t> mask(uint32_t first, uint32_t end) {
  std::vector<uint32_t> words(4);
  for (uint32_t n = first; n < end; ++n)
    words[n / 32] |= 1U << (n % 32);
  return words;
}

std::vector<uint32_t> subgroup_words(BuiltIn builtin, uint32_t group_lanes, const Seat& seat, uint32_t size) {
  switch (builtin) {
  case BuiltIn::SubgroupSize:
    return {size};
  case BuiltIn::NumSubgroups:
    return {(group_lanes + size - 1) / size};
  case BuiltIn::SubgroupId:
    return {seat.subgroup};
  case BuiltIn::SubgroupLocalInvocationId:
    return {seat.index};
  case BuiltIn::SubgroupEqMask:
    return mask(seat.index, seat.index + 1);
  case BuiltIn::SubgroupGeMask:
    return mask(seat.index, size);
  case BuiltIn::SubgroupGtMask:
    return mask(seat.index + 1, size);
  case BuiltIn::SubgroupLeMask:
    return mask(0, seat.index + 1);
  case BuiltIn::SubgroupLtMask:
    return mask(0, seat.index);
  default:
    return {};
  }
}

} // namespace

std::vector<uint32_t> builtin_words(BuiltIn builtin, const ir::Launch& launch, uint32_t lane, const Seat& seat,
                                    uint32_t subgroup_size) {
  const ir::Dimensions local = launch.lane_id(lane);
  const ir::Dimensions group = launch.group_id(lane);
  const ir::Dimensions& size = launch.group_size;
  switch (builtin) {
  case BuiltIn::LocalInvocationIndex:
    return {lane % launch.lanes_per_group()};
  case BuiltIn::LocalInvocationId:
    return {local.begin(), local.end()};
  case BuiltIn::WorkgroupId:
    return {group.begin(), group.end()};
  case BuiltIn::NumWorkgroups:
    return {launch.group_count.begin(), launch.group_count.end()};
  case BuiltIn::GlobalInvocationId:
    return {(group[0] * size[0]) + local[0], (group[1] * size[1]) + local[1], (group[2] * size[2]) + local[2]};
  default:
    return subgroup_words(builtin, launch.lanes_per_group(), seat, subgroup_size);
  }
}

bool tells_of_subgroups(BuiltIn builtin) { return !subgroup_words(builtin, 1, {}, 1).empty(); }

} // namespace ravel::spirv::evaluator
