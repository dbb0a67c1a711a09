#include "ir/case.h"

namespace ravel::ir {
namespace {

Dimensions coordinates(uint32_t number, const Dimensions& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

} // namespace

Dimensions Launch::lane_id(uint32_t lane) const { return coordinates(lane % lanes_per_group(), group_size); }

Dimensions Launch::group_id(uint32_t lane) const { return coordinates(lane / lanes_per_group(), group_count); }

} // namespace ravel::ir
