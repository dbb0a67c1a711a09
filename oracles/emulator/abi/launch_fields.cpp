#include "oracles/emulator/abi/launch_fields.h"

namespace ravel::amdgpu {
namespace {

constexpr uint32_t grid_dimensions = 3;

} // namespace

std::vector<LaunchField> hidden_argument_fields(const ir::Launch& launch) {
  std::vector<LaunchField> fields{{64, 2, grid_dimensions}};
  for (uint32_t d = 0; d < grid_dimensions; ++d) {
    fields.push_back({4 * d, 4, launch.group_count[d]});
    fields.push_back({12 + (2 * d), 2, launch.group_size[d]});
    // No group is partial, and the grid starts at 0.
    fields.push_back({18 + (2 * d), 2, 0});
    fields.push_back({40 + (8 * d), 8, 0});
  }
  return fields;
}

std::vector<LaunchField> dispatch_packet_fields(const ir::Launch& launch) {
  // The two bytes after the group's size are reserved, and must be 0.
  std::vector<LaunchField> fields{{2, 2, grid_dimensions}, {10, 2, 0}};
  for (uint32_t d = 0; d < grid_dimensions; ++d) {
    fields.push_back({4 + (2 * d), 2, launch.group_size[d]});
    fields.push_back({12 + (4 * d), 4, uint64_t{launch.group_size[d]} * launch.group_count[d]});
  }
  return fields;
}

} // namespace ravel::amdgpu
