#include "oracles/emulator/shared_vgprs.h"

namespace ravel::amdgpu {

void execute_with_shared_vgprs(Wave& wave, const std::function<void(Wave&)>& execute) {
  constexpr uint32_t half = max_wave_lanes / 2;
  const Allocation& allocation = wave.device.kernel.allocation;
  const uint32_t first = allocation.vgprs - allocation.shared_vgprs;
  if (std::ranges::none_of(wave.current->operands, [&](const Operand& operand) {
        return operand.is_vector() && operand.number + operand.words > first;
      }))
    return execute(wave);

  const std::span shared = std::span(wave.vectors).subspan(first, allocation.shared_vgprs);
  const std::vector<VectorWord> before(shared.begin(), shared.end());
  execute(wave);
  for (uint32_t n = 0; n < before.size(); ++n) {
    VectorWord& word = wave.vectors[first + n];
    // The high half runs second.
    for (uint32_t lane = 0; lane < half; ++lane)
      if (word.get(lane + half) != before[n].get(lane + half))
        word.set(lane, word.get(lane + half));
      else
        word.set(lane + half, word.get(lane));
  }
}

} // namespace ravel::amdgpu
