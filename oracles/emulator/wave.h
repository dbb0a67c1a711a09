#pragma once

#include "oracles/emulator/barrier.h"
#include "oracles/emulator/dispatch.h"
#include "oracles/emulator/footprints.h"
#include "oracles/emulator/hazards.h"
#include "oracles/emulator/unfinished_stores.h"

namespace ravel::amdgpu {

/// What fills registers, scratch and LDS until they are written.
struct Junk {
  uint32_t multiplier = 0;
  uint32_t flipped = 0;

  uint32_t at(uint32_t position) const {
    const uint32_t product = (position + 1) * multiplier;
    return product ^ (product >> 15) ^ flipped;
  }
  void fill(VectorWord& word, uint32_t position) const;
};

/// A use of a value with undefined bits at a point where the value can be observed.
struct UndefinedUse {
  enum class Role : uint8_t { Result, Branch, Address };

  Role role = Role::Result;
  const Instruction* instruction = nullptr;
  uint64_t pc = 0;
  /// The lane's number in the whole launch.
  uint32_t lane = 0;
  uint64_t bits = 0;

  bool operator==(const UndefinedUse&) const = default;
};

/// The scratch that a launcher gives each lane of a kernel with a dynamic stack, beyond its declared size.
constexpr uint32_t dynamic_stack_bytes = 256 * 1024;
/// Where the queue's scratch starts, and the offset of a wave's share. Each wave has its own scratch behind the same
/// address.
constexpr uint64_t scratch_address = 0x7d00'ffff'0000;
constexpr uint32_t wave_scratch_offset = 0x40'0000;
/// The last two words of the scratch buffer's descriptor, and the swizzle bit of the second. The emulator checks only
/// that they arrive unchanged.
constexpr uint64_t scratch_buffer_format = 0x00e0'4000'ffff'ffff;
constexpr uint64_t scratch_buffer_swizzle = uint64_t{1} << 63;

/// What the waves of one run of a dispatch share.
struct Device {
  const Kernel& kernel;
  const Dispatch& dispatch;
  Junk junk;
  /// The dispatch's buffers, then the image, then what the launcher adds.
  std::vector<Buffer> memory;
  /// The current group's LDS, by word.
  std::vector<Shadowed> local;
  /// Whether a group has more than one wave. If not, the next three members are not used.
  bool has_several_waves = false;
  Barrier barrier;
  Footprints footprints;
  UnfinishedStores unfinished_stores;
  std::vector<UndefinedUse> undefined_uses;
  Completion completion;
  /// Where a kernel must point its scratch instructions, if the hardware does not.
  uint64_t wave_scratch_address = scratch_address + wave_scratch_offset;
  /// 1 moves approximate results away from zero by their error, and -1 towards it.
  int error_sign = 0;

  uint32_t local_bytes() const { return kernel.allocation.local_bytes + dispatch.dynamic_local_bytes; }
};

constexpr bool is_in_local_aperture(uint64_t address) { return address >> 32 == shared_aperture >> 32; }

struct Wave {
  Device& device;
  uint32_t lanes;
  /// The number of lane 0 in the whole launch.
  uint32_t first_lane = 0;
  /// The lanes that exist. A group's last wave may have fewer than `lanes`.
  uint32_t launched_lanes = 0;
  /// The wave's number within its group.
  uint32_t number = 0;

  /// Offsets into the image. While an instruction runs, `next_pc` starts out just past it.
  uint64_t pc = 0;
  uint64_t next_pc = 0;
  const Instruction* current = nullptr;
  /// This is false while the wave waits at a barrier.
  bool running = true;
  /// How many instructions the wave has run, and how many it may run before it counts as hung.
  uint64_t executed = 0;
  uint64_t budget = 0;

  std::array<uint32_t, scalar_registers> scalars{};
  std::array<uint32_t, scalar_registers> undefined_scalars{};
  /// The vector registers. Only those that the kernel is given hold anything.
  std::vector<VectorWord> vectors;
  /// The wave's scratch, by word. It grows as it is used.
  std::vector<VectorWord> scratch;
  WaitCounters counters;
  Hazards hazards;
  FloatMode mode;
  /// gfx9's register indexing: a bit for each source that M0 offsets, and bit 3 for the result.
  uint32_t indexed_operands = 0;
  /// If set, it is told where in its scratch a lane reaches. For an offset that all lanes share it is told once.
  std::function<void(uint32_t lane, uint32_t offset)> on_scratch;

  /// EXEC as a mask, and in `active` as a word for each lane.
  LaneMask exec = 0;
  Lanes active{};

  /// Reads a scalar register, a pair of them, or a constant.
  Shadowed read(const Operand& operand) const {
    if (!operand.is_scalar())
      return {operand.value, 0};
    const size_t n = operand.number;
    if (operand.words == 1)
      return {scalars[n], undefined_scalars[n]};
    return {scalars[n] | (uint64_t{scalars[n + 1]} << 32),
            undefined_scalars[n] | (uint64_t{undefined_scalars[n + 1]} << 32)};
  }
  /// Reads one lane's view of any operand of up to two words.
  Shadowed read(const Operand& operand, uint32_t lane) const;
  /// Writes a scalar register or a pair of them.
  void write(const Operand& operand, Shadowed value);
  /// Writes one lane of a vector register or of a pair of them.
  void write(const Operand& operand, uint32_t lane, Shadowed value);
  /// Copies the active lanes.
  void copy_active(VectorWord& to, const VectorWord& from) const {
    blend(to.bits.data(), from.bits.data(), active.data(), lanes);
    if ((from.tainted & exec) != 0)
      blend(to.undefined.data(), from.undefined.data(), active.data(), lanes);
    to.tainted = (to.tainted & ~exec) | (from.tainted & exec);
  }

  /// Whether the kernel is given all of the operand's registers.
  bool owns(const Operand& operand) const;
  /// The lane to name when the whole wave is at fault.
  uint32_t first_active() const { return exec == 0 ? 0 : static_cast<uint32_t>(std::countr_zero(exec)); }

  /// Gives the bits of a value at a point where they can be observed. If any are undefined, that is recorded.
  uint64_t use(Shadowed value, UndefinedUse::Role role, uint32_t lane) {
    if (value.undefined != 0) [[unlikely]]
      record_undefined_use(value.bits, role, lane);
    return value.bits;
  }
  void record_undefined_use(uint64_t bits, UndefinedUse::Role role, uint32_t lane);
  /// Ends the dispatch, unless it has ended already.
  void stop(Stop::Reason reason, std::string_view message, uint32_t lane, std::string_view particulars = {});
  void fault(std::string_view message, uint32_t lane, std::string_view particulars = {}) {
    stop(Stop::Reason::Fault, message, lane, particulars);
  }
};

/// Vector registers beyond the kernel's, for what an instruction holds while it runs. Making them may move the wave's
/// other vector registers in memory.
class SpareRegisters {
public:
  SpareRegisters(Wave& wave, uint8_t words)
      : wave_(wave),
        operand_{.kind = Operand::Kind::Vector, .words = words, .number = static_cast<uint16_t>(wave.vectors.size())} {
    wave.vectors.resize(operand_.number + words);
  }
  SpareRegisters(const SpareRegisters&) = delete;
  SpareRegisters& operator=(const SpareRegisters&) = delete;
  ~SpareRegisters() { wave_.vectors.resize(operand_.number); }

  const Operand& operand() const { return operand_; }

private:
  Wave& wave_;
  Operand operand_;
};

/// Names a lane and an instruction, as in `lane 3, kernel+0x1c: v_mov_b32_e32 v0, 0`.
std::string describe(const Kernel& kernel, const Instruction* instruction, uint64_t pc, uint32_t lane);

} // namespace ravel::amdgpu
