#pragma once

#include "ir/case.h"
#include "oracles/emulator/decoder.h"
#include "oracles/emulator/kernel.h"

namespace ravel::amdgpu {

// The wavefront emulator. It runs one group after another, and gives a group's waves turns in an order that the caller
// chooses. It is stricter than the hardware: what a kernel did not ask for or write is junk, a load lands only when
// waited for, and every access is checked.
//
// Junk is tracked bit by bit. Correct code copies, saves and masks it freely, so a result, branch or address that holds
// junk is only a suspicion. The dispatch is then repeated with other junk, and a fault is reported only if it ends
// differently. So no imprecision in the tracking can cause a report.
//
// Caches are not modelled.

struct Buffer {
  uint64_t address = 0;
  std::string bytes;
  bool writable = true;

  bool operator==(const Buffer&) const = default;
};

/// Where to put a dispatch's buffer. Each crosses a 4 GiB line 16 bytes in, so that a lost carry shows.
constexpr uint64_t buffer_address(size_t position) { return 0x7e00'0000'0000 + (uint64_t{position + 1} << 34) - 16; }

/// How the waves of a group take turns.
enum class WaveOrder : uint8_t {
  /// Each wave runs until it ends or waits at a barrier, from the first to the last.
  Forward,
  /// Like `Forward`, but from the last wave to the first. The lanes of an atomic go in that direction too.
  Backward,
  /// Each wave runs one instruction at a time.
  Interleaved,
};

/// What a kernel's source is known to do. Code that does otherwise is at fault only if the source has promised.
struct Promises {
  /// The buffers end the same in every order of the waves, and of the lanes of an atomic.
  bool one_answer = false;
  /// All the waves of a group reach each barrier. The hardware itself stops counting a wave that has ended.
  bool uniform_barriers = false;
  /// A fence releases whatever a wave stores before a barrier and another uses after it.
  bool fenced_barriers = false;
};
/// What every valid case promises.
constexpr Promises all_promises{.one_answer = true, .uniform_barriers = true, .fenced_barriers = true};

struct Dispatch {
  ir::Launch launch;
  /// The explicit arguments. The launcher adds the hidden ones.
  std::string arguments;
  /// A buffer whose address is in the aperture of LDS lies in LDS, beyond the kernel's own part. Each group starts with
  /// that buffer's bytes.
  std::vector<Buffer> buffers;
  /// The size of the LDS that follows the kernel's own.
  uint32_t dynamic_local_bytes = 0;
  /// How many steps each lane takes in the reference run. A wave that outruns their sum by a wide margin is hung.
  std::vector<uint64_t> steps;
  WaveOrder order = WaveOrder::Forward;
  Promises promises;
  /// If set, it is told each instruction, with EXEC and the registers that changed.
  std::function<void(std::string_view)> log;
  /// If set, the run notes which instruction last stored to this address.
  std::optional<uint64_t> watched;
  /// Puts right what is wrong in the buffers that a run leaves. It is called only after an approximate instruction, to
  /// tell whether its error explains a failure: see `approximation.h`.
  std::function<std::vector<Buffer>(std::vector<Buffer>)> corrected;
  /// If set, it says whether the source leaves a byte of a buffer undefined, so that junk may reach it.
  std::function<bool(size_t buffer, size_t offset)> is_open;
};

/// Why a dispatch ended early.
struct Stop {
  enum class Reason : uint8_t { Fault, Hang, Unsupported };

  Reason reason = Reason::Fault;
  /// The message is the same for every stop of its kind.
  std::string message;
  /// The instruction, its place and the lane.
  std::string detail;
  /// The lane's number in the whole launch.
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
  /// How many instructions the waves ran, not counting repeats with other junk.
  uint64_t instructions = 0;
  /// The instruction that last stored to the watched address, with its place and lane. Empty if none did.
  std::string watched_store;
  /// Whether an approximate instruction ran.
  bool approximate = false;
  /// Whether two waves of a group shared a word that one wrote, or an atomic returned words to several lanes. If not,
  /// another order is not worth running.
  bool order_may_matter = false;
};

/// Runs a dispatch. The decoder must be for the kernel's target.
Completion run(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch);

struct Wave;

/// A way to run a dispatch that explains a failure, and judges nothing.
struct Experiment {
  /// If set, no other lane runs.
  std::optional<uint32_t> only_lane;
  /// Whether registers, scratch and LDS start as zero.
  bool zeroed = false;
  /// If set, it is called to execute each wave's current instruction.
  std::function<void(Wave&)> execute;
};

/// Runs a dispatch once, even if its result depends on junk.
Completion run(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch, const Experiment& experiment);

} // namespace ravel::amdgpu
