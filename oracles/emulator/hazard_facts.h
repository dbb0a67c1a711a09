#pragma once

#include "oracles/emulator/chip.h"
#include "oracles/emulator/operand.h"

#include <bitset>
#include <string_view>
#include <vector>

namespace ravel::amdgpu {

/// The scalar registers up to EXEC.
using ScalarSet = std::bitset<128>;

/// Consecutive scalar or vector registers, counted in halves of a register.
struct Registers {
  uint16_t first = 0;
  uint16_t end = 0;

  bool overlaps(Registers other) const { return first < other.end && other.first < end; }
  /// The same range, widened to whole registers.
  Registers whole() const { return {static_cast<uint16_t>(first & ~1U), static_cast<uint16_t>((end + 1) & ~1U)}; }
  bool operator==(const Registers&) const = default;
};
Registers registers_of(const Operand& operand);
ScalarSet scalars_of(const Operand& operand);

/// Whether the compiler is expected to avoid the hazards of `SgprReads`. Older releases do not know them all.
enum class SgprReadHazards : uint8_t { Checked, Ignored };

/// What the hazard checks need to know of an instruction. It is worked out once, as the instruction is decoded.
struct HazardFacts {
  /// Which checks the chip needs.
  enum class Family : uint8_t { None, Gfx9, Gfx101, Gfx11, Gfx12 };
  /// `Control` is the scalar instructions that name no register: branches, waits and hints.
  enum class Unit : uint8_t { Control, Scalar, Vector, ScalarMemory, VectorMemory, Local };

  enum Trait : uint32_t {
    Branches = 1U << 0,
    /// A call, a return or a long branch.
    Jumps = 1U << 1,
    WritesExec = 1U << 2,
    /// It reads EXEC as an operand, and not only as the mask of active lanes.
    ReadsExec = 1U << 3,
    /// A vector instruction with a scalar result, even one that is discarded.
    HasScalarResult = 1U << 4,
    /// A vector instruction with a scalar register other than EXEC, or a literal, among its sources.
    HasScalarSource = 1U << 5,
    Transcendental = 1U << 6,
    Permlane = 1U << 7,
    VectorNop = 1U << 8,
    /// DPP, a permlane or `v_writelane`, which may leave active lanes of the result as they were.
    KeepsLanes = 1U << 9,
    /// A flat access or a cache control, which does not plainly belong to one kind of memory.
    AnyMemory = 1U << 10,
    /// `remembered` is not empty.
    IsRemembered = 1U << 11,
  };

  /// The counters that are zero once the instruction has issued, by their names in `s_waitcnt` and `s_wait_alu`.
  enum Counter : uint8_t {
    VaVdst = 1U << 0,
    VaSdst = 1U << 1,
    VaVcc = 1U << 2,
    SaSdst = 1U << 3,
    VmVsrc = 1U << 4,
    Vmcnt = 1U << 5,
    Vscnt = 1U << 6,
    Lgkmcnt = 1U << 7,
  };

  /// The registers through which the instruction takes part in one of gfx9's rules.
  struct Link {
    uint8_t rule = 0;
    Registers registers;
  };

  bool is(uint32_t any_of) const { return (traits & any_of) != 0; }
  bool drains(uint32_t any_of) const { return (drained & any_of) != 0; }

  Family family = Family::None;
  Unit unit = Unit::Control;
  uint8_t drained = 0;
  uint8_t wait_states = 1;
  uint32_t traits = 0;

  /// gfx9's rules in which it comes first, and second, as bits of `WaitStates`' windows.
  uint64_t opens = 0;
  uint64_t meets = 0;

  /// The registers that it names, with the VCC that a vector instruction may read unnamed.
  ScalarSet scalar_reads;
  ScalarSet scalar_writes;
  /// What gfx11 or gfx12 remembers a vector instruction to have read: its lane mask, or each pair of SGPRs that it
  /// reads from.
  ScalarSet remembered;
  /// The vector registers that a vector instruction reads.
  std::vector<Registers> vector_reads;
  /// The scalar and the vector registers that it writes.
  std::vector<Registers> writes;
  std::vector<Link> as_first;
  std::vector<Link> as_second;
};

/// Works out the facts of an instruction, whose text is as LLVM prints it.
HazardFacts hazard_facts(std::string_view text, Target target, SgprReadHazards sgpr_reads);

} // namespace ravel::amdgpu
