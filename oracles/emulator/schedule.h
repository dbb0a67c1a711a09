#pragma once

#include "oracles/emulator/wave.h"

#include <memory>

namespace ravel::amdgpu {

/// Gives the waves of a group their turns, in the dispatch's order. A wave that ends hands its storage to the next to
/// start, so waves that never wait for each other all use the same storage.
class Scheduler {
public:
  /// Runs a wave until it stops running, or has run `instructions` of them.
  using Turn = std::function<void(Wave&, uint64_t instructions)>;

  /// With `only_lane`, no other lane runs.
  Scheduler(Device& device, Turn turn, std::optional<uint32_t> only_lane)
      : device_(device), turn_(std::move(turn)), only_lane_(only_lane) {}

  /// Returns when the group's waves have all ended, or the dispatch has stopped.
  void run_group(uint32_t first_lane);

private:
  std::unique_ptr<Wave> start(uint32_t first_lane);
  /// Lets a wave go on if it can, and returns whether it may run.
  bool resume(Wave& wave) const;

  Device& device_;
  Turn turn_;
  std::optional<uint32_t> only_lane_;
  std::vector<std::unique_ptr<Wave>> spare_;
};

} // namespace ravel::amdgpu
