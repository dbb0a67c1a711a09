#include "oracles/spirv/evaluator/builtins.h"

#include <bit>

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

std::vector<uint32_t> floats(std::initializer_list<float> values) {
  std::vector<uint32_t> words;
  for (const float value : values)
    words.push_back(std::bit_cast<uint32_t>(value));
  return words;
}

/// The inputs of a vertex or a fragment are made up from its place in the launch.
std::vector<uint32_t> stage_words(BuiltIn builtin, const ir::Dimensions& global, uint32_t group) {
  const float x = static_cast<float>(global[0]) + 0.5F;
  const float y = static_cast<float>(global[1]) + 0.5F;
  switch (builtin) {
  case BuiltIn::VertexIndex:
  case BuiltIn::VertexId:
  case BuiltIn::PrimitiveId:
    return {group};
  case BuiltIn::InstanceIndex:
  case BuiltIn::InstanceId:
    return {group / 3};
  case BuiltIn::FrontFacing:
  case BuiltIn::ViewIndex:
    return {group % 2};
  case BuiltIn::Layer:
  case BuiltIn::DrawIndex:
    return {group / 2 % 2};
  case BuiltIn::BaseVertex:
  case BuiltIn::BaseInstance:
  case BuiltIn::ViewportIndex:
  case BuiltIn::SampleId:
  case BuiltIn::HelperInvocation:
    return {0};
  case BuiltIn::SampleMask:
    return {1};
  case BuiltIn::FragCoord:
    return floats({x, y, static_cast<float>((group % 7) + 1) / 8, 0.5F});
  case BuiltIn::PointCoord:
    return floats({x / 16, y / 16});
  case BuiltIn::SamplePosition:
    return floats({0.5F, 0.5F});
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
  const ir::Dimensions global{(group[0] * size[0]) + local[0], (group[1] * size[1]) + local[1],
                              (group[2] * size[2]) + local[2]};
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
    return {global.begin(), global.end()};
  default:
    std::vector<uint32_t> words = subgroup_words(builtin, launch.lanes_per_group(), seat, subgroup_size);
    return words.empty() ? stage_words(builtin, global, seat.group) : words;
  }
}

bool tells_of_subgroups(BuiltIn builtin) { return !subgroup_words(builtin, 1, {}, 1).empty(); }

} // namespace ravel::spirv::evaluator
