#include "oracles/emulator/schedule.h"

#include "oracles/emulator/setup.h"

#include <fmt/core.h>

namespace ravel::amdgpu {
namespace {

void fault_at_barrier(Wave& wave, uint32_t absentee, std::string_view does) {
  wave.fault("a barrier that only part of a group reaches", wave.first_active(),
             fmt::format("wave {} of the group {} without reaching its barrier number {}", absentee, does,
                         wave.device.barrier.waits(wave.number)));
}

} // namespace

void Scheduler::run_group(uint32_t first_lane) {
  start_group(device_);
  const WaveOrder order = device_.dispatch.order;
  std::vector<std::unique_ptr<Wave>> waves(waves_per_group(device_));
  std::vector<uint32_t> unfinished(waves.size());
  for (uint32_t n = 0; n < waves.size(); ++n)
    unfinished[n] = order == WaveOrder::Backward ? waves_per_group(device_) - 1 - n : n;

  while (!unfinished.empty()) {
    bool moved = false;
    for (const uint32_t number : unfinished) {
      std::unique_ptr<Wave>& wave = waves[number];
      if (!wave)
        wave = start(first_lane + (number * device_.kernel.allocation.wave_lanes));
      if (resume(*wave)) {
        moved = true;
        turn_(*wave, order == WaveOrder::Interleaved ? 1 : UINT64_MAX);
      }
      if (device_.completion.stop)
        return;
      if (!wave->running && !device_.barrier.is_waiting(number)) {
        device_.barrier.end(number);
        spare_.push_back(std::move(wave));
      }
    }
    std::erase_if(unfinished, [&](uint32_t number) { return !waves[number]; });
    // Only on gfx12 can a wave wait without signalling.
    if (!moved) {
      Wave& stuck = *waves[unfinished.front()];
      return fault_at_barrier(stuck, device_.barrier.absentee(stuck.number).value_or(stuck.number), "waits");
    }
  }
}

std::unique_ptr<Wave> Scheduler::start(uint32_t first_lane) {
  const uint32_t lanes = device_.kernel.allocation.wave_lanes;
  if (spare_.empty())
    spare_.emplace_back(new Wave{.device = device_, .lanes = lanes});
  std::unique_ptr<Wave> wave = std::move(spare_.back());
  spare_.pop_back();
  const uint32_t group_lanes = device_.dispatch.launch.lanes_per_group();
  start_wave(*wave, first_lane, std::min(lanes, group_lanes - (first_lane % group_lanes)));
  if (only_lane_) {
    wave->running = *only_lane_ - first_lane < wave->launched_lanes;
    wave->write(scalar_operand(exec_register, 2), {LaneMask{1} << ((*only_lane_ - first_lane) % max_wave_lanes)});
  }
  return wave;
}

bool Scheduler::resume(Wave& wave) const {
  Barrier& barrier = device_.barrier;
  if (!barrier.is_waiting(wave.number))
    return true;
  if (!barrier.release(wave.number))
    return false;
  wave.running = true;
  if (const auto absentee = barrier.absentee(wave.number);
      absentee && device_.dispatch.promises.uniform_barriers && !only_lane_)
    fault_at_barrier(wave, *absentee, "ends");
  return wave.running;
}

} // namespace ravel::amdgpu
