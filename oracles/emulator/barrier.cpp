#include "oracles/emulator/barrier.h"

#include "oracles/emulator/wave.h"

#include <algorithm>

namespace ravel::amdgpu {
namespace {

// In a group of one wave, the hardware skips the instructions for barriers.

void signal(Wave& wave, const Instruction& /*instruction*/) {
  Device& device = wave.device;
  if (!device.has_several_waves)
    return;
  if (device.barrier.signals(wave.number) != device.barrier.waits(wave.number))
    return wave.stop(Stop::Reason::Unsupported, "the emulator lacks a second signal before a barrier's wait",
                     wave.first_active());
  device.barrier.signal(wave.number);
  device.unfinished_stores.carry_over_barrier(wave);
}

void wait(Wave& wave, const Instruction& /*instruction*/) {
  if (!wave.device.has_several_waves)
    return;
  wave.device.barrier.wait(wave.number);
  wave.running = false;
}

void signal_and_wait(Wave& wave, const Instruction& instruction) {
  signal(wave, instruction);
  wait(wave, instruction);
}

} // namespace

bool Barrier::release(uint32_t wave) {
  Progress& own = waves_[wave];
  own.waiting = own.waiting && std::ranges::any_of(waves_, [&](const Progress& other) {
                  return other.signals < own.waits && !other.ended;
                });
  return !own.waiting;
}

std::optional<uint32_t> Barrier::absentee(uint32_t wave) const {
  for (uint32_t other = 0; other < waves_.size(); ++other)
    if (waves_[other].signals < waves_[wave].waits)
      return other;
  return std::nullopt;
}

bool decode_barrier(Statement& statement, Target /*target*/, Instruction& instruction) {
  const std::vector<Operand>& operands = statement.operands;
  // gfx12 numbers its barriers, and the group's own barrier is number -1.
  const bool is_the_groups =
      operands.size() == 1 && !operands[0].is_scalar() && static_cast<int16_t>(operands[0].value) == -1;
  if (statement.mnemonic == "s_barrier" && operands.empty())
    instruction.execute = signal_and_wait;
  else if (statement.mnemonic == "s_barrier_signal" && is_the_groups)
    instruction.execute = signal;
  else if (statement.mnemonic == "s_barrier_wait" && is_the_groups)
    instruction.execute = wait;
  else
    return false;
  return true;
}

} // namespace ravel::amdgpu
