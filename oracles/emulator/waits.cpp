#include "oracles/emulator/waits.h"

#include <algorithm>

namespace ravel::amdgpu {

void WaitCounters::expect(Queue queue, const Operand& destination, LaneMask lanes) {
  if (destination.kind == Operand::Kind::None)
    return;
  const uint64_t place = issued_[std::to_underlying(queue)];
  last_load_[std::to_underlying(queue)] = place;
  in_flight_ = true;
  for (size_t n = 0; n < destination.words; ++n)
    loads_[slot(destination) + n] = {place, lanes, destination.field.mask(), queue};
}

void WaitCounters::wait(const WaitLimits& limits) {
  in_flight_ = false;
  for (size_t queue = 0; queue < queue_count; ++queue) {
    const auto limit = limits[queue];
    const bool in_order = queue != std::to_underlying(Queue::Scalar) && last_unordered_[queue] <= finished_[queue];
    if (limit && *limit < issued_[queue] && (*limit == 0 || in_order))
      finished_[queue] = std::max(finished_[queue], issued_[queue] - *limit);
    in_flight_ |= finished_[queue] < last_load_[queue];
  }
}

LaneMask WaitCounters::unready_lanes(const Operand& operand, LaneMask lanes, std::optional<Queue> behind) const {
  if (!operand.is_scalar() && !operand.is_vector())
    return 0;
  LaneMask unready = 0;
  for (size_t n = 0; n < operand.words; ++n) {
    const Load& load = loads_[slot(operand) + n];
    const bool overtaken = load.queue == behind;
    if (load.place > finished_[std::to_underlying(load.queue)] && !overtaken && (load.bits & operand.field.mask()) != 0)
      unready |= load.lanes & lanes;
  }
  return unready;
}

} // namespace ravel::amdgpu
