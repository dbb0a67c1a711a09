#pragma once

#include "oracles/emulator/alu.h"
#include "oracles/emulator/atomic_rows.h"
#include "oracles/emulator/chip.h"
#include "oracles/emulator/dpp.h"
#include "oracles/emulator/hazard_facts.h"
#include "oracles/emulator/syntax.h"
#include "oracles/emulator/waits.h"

#include <memory>

namespace ravel::amdgpu {

struct Wave;

/// One row applied to operands.
struct Operation {
  const AluRow* row = nullptr;
  Operand result;
  /// The operand that takes the carry or the compare's result: SCC, or a lane mask.
  Operand flag;
  std::array<Operand, max_sources> sources;
  bool is_vector = false;

  // Whether a float row's result is clamped.
  bool clamps = false;
  /// The output modifier multiplies the result by this power of two.
  int8_t output_exponent = 0;
  /// A bit for each source that is a half, and is widened to the row's float.
  uint8_t half_sources = 0;
};

/// What an operation gives for one lane.
struct Computed {
  Shadowed value;
  Shadowed flag;
};

/// A load or a store.
struct Access {
  enum class Space : uint8_t { Constant, Global, Flat, Scratch, Buffer, Local };

  /// A run of consecutive bytes. Only LDS has instructions with two pieces.
  struct Piece {
    Operand data;
    int64_t offset = 0;
  };

  Space space = Space::Global;
  bool is_store = false;
  /// The number of bytes in each piece.
  uint8_t bytes = 4;
  bool is_signed = false;
  std::vector<Piece> pieces;
  Operand vector_address;
  Operand scalar_address;
  /// A buffer's descriptor, or the base of a scalar load.
  Operand base;
  /// For LDS: the address is in M0, and each lane's word follows that of the lane before.
  bool by_lane = false;
};

/// What an atomic has beyond its access, which is the store of its data.
struct Atomic {
  const AtomicRow* row = nullptr;
  Operand expected;
  /// The operand that takes the old word, if the atomic returns it.
  Operand result;
};

/// A decoded instruction. It does not depend on its address, so kernels share it.
struct Instruction {
  /// This is null for an instruction that the emulator lacks.
  void (*execute)(Wave&, const Instruction&) = nullptr;
  /// Whether its text does not encode back to its bytes, in which case it is never run.
  bool misread = false;
  uint32_t size = 4;
  /// The parts happen at once: all of them read their sources before any of them writes. That serves for dual issue,
  /// packed arithmetic, swaps and the instructions that save EXEC.
  std::vector<Operation> parts;
  /// `Decoder` fills this in. Its first fields are read at every step, so it shares a cache line with those above.
  HazardFacts hazards;
  Access access;
  Atomic atomic;
  /// The lanes that DPP or a permute reads.
  std::shared_ptr<const LanePattern> pattern;
  /// The source that DPP moves.
  uint8_t moved_source = 0;
  /// The offset of a permute or a swizzle through LDS.
  uint16_t lane_offset = 0;
  WaitLimits waits;
  /// The part of the MODE register that it reads or writes.
  Field mode_field;
  /// The operands as they are written. A load's destination is the first.
  std::vector<Operand> operands;
  /// The queue through which it loads its first operand, if it does.
  std::optional<Queue> loads_through;
  /// The queue whose earlier loads are sure to land before this one does.
  std::optional<Queue> lands_behind;
  /// Whether it reaches the lane that its last operand gives, whether that is active or not, and no other.
  bool names_a_lane = false;
  /// Whether it may be part of a scan, a waterfall or a loop that retries an atomic, which do much for one step of the
  /// source.
  bool is_collective = false;
  std::string text;
};

/// Decoding never fails: an instruction that is not understood stops only the wave that reaches it.
Instruction decode(std::string text, uint32_t size, Target target);

// Each family fills in the instruction and returns true if the statement is one of its own.

bool decode_control(Statement& statement, Target target, Instruction& instruction);
bool decode_barrier(Statement& statement, Target target, Instruction& instruction);
bool decode_cross_lane(Statement& statement, Target target, Instruction& instruction);
bool decode_atomic(Statement& statement, Target target, Instruction& instruction);
bool decode_memory(Statement& statement, Target target, Instruction& instruction);
bool decode_scalar(Statement& statement, Target target, Instruction& instruction);
bool decode_vector(Statement& statement, Target target, Instruction& instruction);

/// The queue of a vector access to any memory but LDS.
inline Queue global_queue(const Instruction& instruction, const Chip& chip) {
  return instruction.loads_through || chip.generation == 9 ? Queue::VectorMemory : Queue::Store;
}

/// Turns a literal or a floating-point constant into the bits that a source of this type sees.
Operand as_source(Operand operand, SourceType type);

} // namespace ravel::amdgpu
