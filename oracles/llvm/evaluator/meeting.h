#pragma once

#include "oracles/llvm/evaluator/machine.h"

#include <array>
#include <bit>

namespace ravel::llvm_ir {

constexpr uint32_t max_wave_lanes = 64;

/// The lanes of a mask, lowest first, for a range-based loop.
struct Lanes {
  uint64_t mask = 0;

  uint32_t operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes&) const = default;
  Lanes begin() const { return *this; }
  static Lanes end() { return {}; }
};

/// Lanes of one wave that run a wave operation together. In its step, `list` holds the slots of the operands, and the
/// result has `result_width` cells of `width` bits each.
struct Meeting {
  Machine& machine;
  const Step& step;
  const Code& code;
  Lanes active;
  /// The frame of each active lane.
  std::array<Cell*, max_wave_lanes> frames{};

  uint32_t wave_size() const { return machine.lane.launch.wave_size; }
  uint32_t first() const { return *active; }
  bool has(uint64_t lane) const { return lane < max_wave_lanes && ((active.mask >> lane) & 1) != 0; }
  const Cell* operand(uint32_t lane, size_t position) const { return frames[lane] + step.list[position]; }
  /// An operand that is a constant.
  uint64_t immediate(size_t position) const { return operand(first(), position)->bits; }
  std::span<Cell> result(uint32_t lane) const { return {frames[lane] + step.result, step.result_width}; }
};

/// What a lane that has paused waits for.
enum class Wait : uint8_t {
  /// It waits for the lanes of its wave that are converged with it.
  Operation,
  /// It waits for the same lanes as for an `Operation`, at `llvm.amdgcn.wave.barrier`.
  WaveBarrier,
  // It waits for the whole group, at `llvm.amdgcn.s.barrier` or at one of its halves.
  Barrier,
  Signal,
  SignalledBarrier,
};
Wait wait_at(const Step& step);

/// Gives each lane its result. Returns false if the evaluator cannot run the operation.
bool meet(const Meeting& meeting);
/// Gives each lane its result of `llvm.amdgcn.strict.wwm`.
bool meet_whole_wave(const Meeting& meeting);
/// Whether lanes pause at the step.
bool is_meeting(const Step& step);

} // namespace ravel::llvm_ir
