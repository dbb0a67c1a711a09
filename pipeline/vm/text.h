#pragma once

// Bytecode as text. docs/vm.md has an example.
//
//   bytecode VERSION
//   group_size X Y Z, group_count X Y Z, array N, input WORD..., lane N: WORD...      as in a case, and optional
//   func @N(PARAMETER, ...) -> TYPE, ...                                              numbered in order from 0
//   ^LABEL:
//   RESULT, ... = OPCODE @CALLEE, ..., [move] OPERAND, ..., IMMEDIATE, [VALUE:] ^LABEL, ...
//
// One statement stands on each line, and `;` starts a comment.

#include "pipeline/vm/bytecode.h"
#include "support/result.h"

#include <string>
#include <string_view>

namespace ravel::vm {

/// The letter of each bank, in the order of `ir::Type`.
constexpr std::string_view bank_letters = "bwdr";

/// A register as text, as in `w3` or `move r0`.
std::string to_string(Register reg);
/// An instruction as text. A label is named after the position of the instruction that it marks.
std::string to_string(const Instruction& instruction);
std::string disassemble(const Function& function, ir::FunctionId id);
std::string disassemble(const Module& module);

/// Reads bytecode from text. Any valid module comes back from its disassembly. It does not verify the module. An error
/// starts with `file:line:column:`.
Result<Module> assemble(std::string_view text, std::string_view file = "<bytecode>");

} // namespace ravel::vm
