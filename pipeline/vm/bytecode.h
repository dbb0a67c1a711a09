#pragma once

// The specification of Ravel's bytecode.
//
// A module holds functions, a launch and the input words, so it runs alone. Each lane runs function 0 on a fiber.
//
// Registers. A frame has a bank for each type: b0, b1, ... hold i1, w0... i32, d0... i64 and r0... ref. A bank
// reaches to the highest register that its function names. A call sets the callee's parameters, and nothing else.
//
// Order. An instruction reads its operands from left to right, and then writes its results.
//
// References. A set `ref` register owns one count of its box. Reading it shares the box and adds a count, unless the
// operand is marked `move`: that takes the register's own count and leaves the register unset at once. So
// `call @1, r0, move r0` is valid, and `call @1, move r0, r0` is not. A reference that is overwritten, or still held
// when its function returns, is swept: the VM releases it. Hence no module can leak.
//
// Control. Execution falls through to the next instruction. A target is the position of an instruction in the same
// function. Jumps and yields carry no arguments, so a suspended frame is only its registers and a resume address.
//
// Validity. verify.h lists the rules. Only a valid module can run.
//
// The file (.rvb). Each number is an unsigned LEB128 in its shortest form, and list(x) is a count and that many x.
//
//   file        = 00 'r' 'v' 'b', version, 3 group sizes, 3 group counts, array words, words in a row,
//                 list(uniform word), list(word of a row), list(function)
//   function    = list(parameter register), list(result type), list(instruction)
//   instruction = opcode, results, callees, operands, immediate, targets, case values
//   register    = 8 * number + 4 * move + type
//   type        = 0 for i1, 1 for i32, 2 for i64, 3 for ref
//
// A field of an instruction is a list only if the opcode leaves its length open. A switch has one case value for each
// target, with no count.

#include "ir/case.h"

#include <vector>

namespace ravel::vm {

constexpr uint32_t format_version = 1;

// A module that exceeds any of these limits is invalid. Its launch and inputs have the limits of a case.

constexpr uint32_t max_bank_registers = 16'384;
/// The most instructions, summed over all functions.
constexpr uint32_t max_instructions = 1'000'000;
/// A limit on basic blocks times registers, summed over the functions. It bounds the verifier's memory.
constexpr uint64_t max_flow_bits = uint64_t{1} << 28;

/// Files hold these numbers, so a new opcode goes at the end. `x` is the result, and `a`, `b` and `c` are the operands.
/// An opcode that has the name of a case's op takes the same types. Integers wrap, and are held zero-extended.
enum class Opcode : uint8_t {
  Const,     ///< x = the immediate
  Copy,      ///< x = a
  Add,       ///< x = a + b
  Sub,       ///< x = a - b
  Mul,       ///< x = a * b
  And,       ///< x = a & b
  Or,        ///< x = a | b
  Xor,       ///< x = a ^ b
  Not,       ///< x = ~a
  Shl,       ///< x = a << (b modulo the width)
  LShr,      ///< As `Shl`, but to the right, filling with zeros.
  AShr,      ///< As `Shl`, but to the right, filling with the sign.
  UMin,      ///< x = the lesser of a and b, unsigned
  UMax,      ///< x = the greater, unsigned
  SMin,      ///< x = the lesser, signed
  SMax,      ///< x = the greater, signed
  PopCount,  ///< x = the number of ones in a
  Eq,        ///< x = a == b
  Ne,        ///< x = a != b
  ULt,       ///< x = a < b, unsigned
  ULe,       ///< x = a <= b, unsigned
  SLt,       ///< x = a < b, signed
  SLe,       ///< x = a <= b, signed
  Select,    ///< x = a ? b : c. It reads both, so it releases a moved reference that it does not choose.
  ZExt,      ///< x = a, widened with zeros
  SExt,      ///< x = a, widened with its sign
  Trunc,     ///< x = the low bits of a
  Box,       ///< x = a new box that holds a
  Unbox,     ///< x = what the box a holds
  LaneId,    ///< x = the lane's place in its group, in the immediate's dimension
  GroupId,   ///< x = the group's place, in the immediate's dimension
  Input,     ///< x = uniform[immediate]
  InputAt,   ///< x = uniform[a modulo their number]
  LaneInput, ///< x = the lane's row[immediate]
  Load,      ///< x = array[a modulo its size]. Each fiber has one array, which starts zeroed.
  Store,     ///< array[a modulo its size] = b
  Emit,      ///< Adds a to the trace.

  Call,         ///< Passes the operands to the callee, and receives its results.
  CallIndirect, ///< As `Call`, but the i32 a first picks a callee, modulo their number, a power of two.
  Drop,         ///< Releases the reference a, which must be moved.
  Jump,         ///< Goes to the target.
  JumpIf,       ///< Goes to the target if the i1 a is 1.
  JumpUnless,   ///< Goes to the target if the i1 a is 0.
  Switch,       ///< Goes to the target whose case value is the i32 a, if there is one. The values differ.
  Yield,        ///< Goes to the target, and then suspends the fiber, handing out the integer a.
  Return,       ///< Hands the operands to the caller. In function 0, finishes the fiber with its one integer.
  Trap,         ///< Stops the fiber.
};

struct Register {
  ir::Type type = ir::Type::I32;
  uint32_t number = 0;
  /// Whether reading the register moves its reference out. Only an operand of type `ref` may have this.
  bool move = false;

  Register moved(bool moves = true) const { return {type, number, moves}; }
  auto operator<=>(const Register&) const = default;
};

struct Instruction {
  Opcode opcode = Opcode::Trap;
  std::vector<Register> results;
  std::vector<Register> operands;
  uint64_t immediate = 0;
  std::vector<uint32_t> targets;
  std::vector<uint32_t> case_values;
  std::vector<ir::FunctionId> callees;

  bool operator==(const Instruction&) const = default;
};

struct Function {
  std::vector<Register> parameters;
  std::vector<ir::Type> result_types;
  std::vector<Instruction> code;

  bool operator==(const Function&) const = default;
};

struct Module {
  IndexVector<ir::FunctionId, Function> functions;
  uint32_t array_words = 0;
  ir::Launch launch;
  ir::Inputs inputs;

  bool operator==(const Module&) const = default;
};

} // namespace ravel::vm
