#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace ravel::amdgpu {

/// A group's barrier. It counts waves and not lanes, and does not care at which instruction each wave stands. A wave
/// signals it and then waits for it: gfx12 has an instruction for each, and `s_barrier` does both.
class Barrier {
public:
  /// Waves are numbered within their group.
  void start_group(uint32_t waves) { waves_.assign(waves, {}); }
  void signal(uint32_t wave) { ++waves_[wave].signals; }
  void wait(uint32_t wave) {
    ++waves_[wave].waits;
    waves_[wave].waiting = true;
  }
  void end(uint32_t wave) { waves_[wave].ended = true; }
  /// Lets a waiting wave go on if every wave has signalled or ended. Returns whether the wave may run.
  bool release(uint32_t wave);

  uint32_t signals(uint32_t wave) const { return waves_[wave].signals; }
  uint32_t waits(uint32_t wave) const { return waves_[wave].waits; }
  bool is_waiting(uint32_t wave) const { return waves_[wave].waiting; }
  /// A wave that has not signalled the barrier for which this one waited last.
  std::optional<uint32_t> absentee(uint32_t wave) const;

private:
  struct Progress {
    uint32_t signals = 0;
    uint32_t waits = 0;
    bool waiting = false;
    bool ended = false;
  };

  std::vector<Progress> waves_;
};

} // namespace ravel::amdgpu
