#pragma once

#include "ir/case.h"
#include "oracles/emulator/decoder.h"
#include "oracles/emulator/kernel.h"

namespace ravel::amdgpu {

// The wavefront emulator. It runs one wave after another, each to its end, and is stricter than the hardware: what a
// kernel did not ask for or write is junk, a load lands only when waited for, and every access is checked.
//
// Junk is tracked bit by bit. Correct code copies, saves and masks it freely, so a result, branch or address that holds
// junk is only a suspicion. The dispatch is then repeated with other junk, and a fault is reported only if it ends
// differently. So no imprecision in the tracking can cause a report.
//
// Not modelled: hazards that need `s_nop` or `s_delay_alu`, caches, barriers and atomics.

struct Buffer {
  uint64_t address = 0;
  std::string bytes;
  bool writable = true;

  bool operator==(const Buffer&) const = default;
};

/// Where to put a dispatch's buffer. Each crosses a 4 GiB line 16 bytes in, so that a lost carry shows.
constexpr uint64_t buffer_address(size_t position) { return 0x7e00'0000'0000 + (uint64_t{position + 1} << 34) - 16; }

struct Dispatch {
  ir::Launch launch;
  /// The explicit arguments. The hidden ones are added.
  std::string arguments;
  std::vector<Buffer> buffers;
  /// How many steps each lane takes in the reference run. A wave that outruns their sum by a wide margin is hung.
  std::vector<uint64_t> steps;
  /// If set, it is told each instruction, with EXEC and the registers that changed.
  std::function<void(std::string_view)> log;
  /// An address whose last store is wanted.
  std::optional<uint64_t> watched;
  /// Puts right what is wrong in the buffers that a run leaves. It is asked only after an approximate instruction, to
  /// tell whether its error explains a failure: see `approximation.h`.
  std::function<std::vector<Buffer>(std::vector<Buffer>)> corrected;
};

/// Why a dispatch ended early.
struct Stop {
  enum class Reason : uint8_t { Fault, Hang, Unsupported };

  Reason reason = Reason::Fault;
  /// The same for every stop of its kind.
  std::string message;
  /// The instruction, its place and the lane.
  std::string detail;
  /// Numbered over the whole launch.
  uint32_t lane = 0;
  /// The instruction's offset into the image.
  uint64_t pc = 0;
  /// Whether the fault is that the outcome changes with junk.
  bool junk = false;

  bool operator==(const Stop&) const = default;
};

struct Completion {
  std::optional<Stop> stop;
  std::vector<Buffer> buffers;
  /// Wave instructions, not counting repeats with other junk.
  uint64_t instructions = 0;
  /// The instruction that last stored to the watched address, with its place and lane. Empty if none did.
  std::string watched_store;
  /// Whether an approximate instruction ran.
  bool approximate = false;
};

/// The decoder must be for the kernel's target.
Completion run(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch);

struct Wave;

/// A way to run a dispatch that explains a failure, and judges nothing.
struct Experiment {
  /// No other lane runs.
  std::optional<uint32_t> only_lane;
  /// Registers, scratch and LDS start as zero.
  bool zeroed = false;
  /// If set, it is called to execute each wave's current instruction.
  std::function<void(Wave&)> execute;
};

/// Runs a dispatch once, whatever depends on junk.
Completion run(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch, const Experiment& experiment);

} // namespace ravel::amdgpu
