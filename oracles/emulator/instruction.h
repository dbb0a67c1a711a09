#pragma once

#include "oracles/emulator/alu.h"
#include "oracles/emulator/chip.h"
#include "oracles/emulator/syntax.h"
#include "oracles/emulator/waits.h"

namespace ravel::amdgpu {

struct Wave;

/// One row applied to operands.
struct Operation {
  const AluRow* row = nullptr;
  Operand result;
  /// Takes the carry or the compare: SCC, or a lane mask.
  Operand flag;
  std::array<Operand, max_sources> sources;
  bool is_vector = false;

  // For a float row.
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

  /// Consecutive bytes. Only LDS has instructions with two.
  struct Piece {
    Operand data;
    int64_t offset = 0;
  };

  Space space = Space::Global;
  bool is_store = false;
  /// In each piece.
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

/// A decoded instruction. It does not depend on its address, so kernels share it.
struct Instruction {
  /// Null if it is outside the emulator's set.
  void (*execute)(Wave&, const Instruction&) = nullptr;
  /// Its text does not encode back to its bytes, so it is never run.
  bool misread = false;
  uint32_t size = 4;
  /// Several parts happen at once: all read their sources before any writes. That serves for dual issue, packed
  /// arithmetic, swaps and the instructions that save EXEC.
  std::vector<Operation> parts;
  Access access;
  WaitLimits waits;
  /// The part of the MODE register that it reads or writes.
  Field mode_field;
  /// As written. A load's destination is the first.
  std::vector<Operand> operands;
  /// The queue through which it loads its first operand, if it does.
  std::optional<Queue> loads_through;
  /// The queue whose earlier loads are sure to land before this one does.
  std::optional<Queue> lands_behind;
  /// It reaches lanes of a vector register whether they are active or not.
  bool ignores_exec = false;
  std::string text;
};

/// Never fails: an instruction that is not understood stops only the wave that reaches it.
Instruction decode(std::string text, uint32_t size, Target target);

// Each family fills in the instruction and returns true if the statement is one of its own.

bool decode_control(Statement& statement, Target target, Instruction& instruction);
bool decode_memory(Statement& statement, Target target, Instruction& instruction);
bool decode_scalar(Statement& statement, Target target, Instruction& instruction);
bool decode_vector(Statement& statement, Target target, Instruction& instruction);

/// Turns a literal or a floating-point constant into the bits that a source of this type sees.
Operand as_source(Operand operand, SourceType type);

} // namespace ravel::amdgpu
