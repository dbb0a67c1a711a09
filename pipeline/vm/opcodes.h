#pragma once

#include "pipeline/vm/bytecode.h"

#include <optional>
#include <span>
#include <string_view>

namespace ravel::vm {

/// The length that a row gives a field whose length the opcode leaves open.
constexpr uint8_t any_length = 0xff;

/// An opcode's syntax. What it does is in bytecode.h, and in the VM.
struct OpcodeInfo {
  Opcode opcode;
  std::string_view name;
  uint8_t results = 0;
  uint8_t operands = 0;
  uint8_t targets = 0;
  uint8_t callees = 0;
  bool falls_through = true;
  bool has_immediate = false;
  /// The case's op that this opcode is compiled from and lifted to.
  std::optional<ir::Op> op;

  bool has_case_values() const { return targets == any_length; }
  bool ends_block() const { return targets != 0 || !falls_through; }
};

/// The rows for all opcodes, in the order of `Opcode`.
std::span<const OpcodeInfo> opcode_table();
const OpcodeInfo& info(Opcode opcode);
std::optional<Opcode> find_opcode(std::string_view name);
/// The opcode for an op. There is none for an op beyond the basic features, or one that only the pipeline writes.
std::optional<Opcode> find_opcode(ir::Op op);

/// Whether each field has the length that the opcode gives it. A file can hold no other instruction.
bool well_shaped(const Instruction& instruction);

} // namespace ravel::vm
