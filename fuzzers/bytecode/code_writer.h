#pragma once

#include "fuzzers/bytecode/style.h"

#include <set>

namespace ravel::fuzzers {

using RegisterSet = std::set<vm::Register>;

/// Appends valid instructions to straight-line code, and keeps track of the registers that are sure to be set.
class CodeWriter {
public:
  CodeWriter(const vm::Module& module, const BytecodeStyle& style, Choices& choices)
      : module_(module), style_(style), choices_(choices) {}

  std::vector<vm::Instruction>& code() { return code_; }
  /// Assumes from here on that only these registers are set, as at the target of a jump.
  void assume(RegisterSet registers) { set_ = std::move(registers); }
  /// Appends code that sets each of these registers, unless it is sure to be set.
  void establish(const RegisterSet& registers);
  /// Picks a register of the type that is set. If need be, it first appends code that sets one.
  vm::Register operand(ir::Type type);
  /// Draws a type that has registers and passes the test.
  template <class Test>
  ir::Type draw_type(Test&& test) {
    std::vector<ir::Type> types;
    for (const ir::Type type : vm::bank_types)
      if (style_.bank_sizes[type] != 0 && test(type))
        types.push_back(type);
    return choices_.pick(types);
  }

  /// Appends an instruction whose operands are set, moving some of its references.
  void append(vm::Instruction instruction);
  /// Appends an instruction with this opcode, which must stand for one of the case's ops and not be a call.
  void append_op(vm::Opcode opcode);

private:
  vm::Register any(ir::Type type) { return {type, choices_.below(style_.bank_sizes[type])}; }
  void define(vm::Register reg);
  uint64_t draw_immediate(ir::Immediate kind, ir::Type type);

  const vm::Module& module_;
  const BytecodeStyle& style_;
  Choices& choices_;
  std::vector<vm::Instruction> code_;
  RegisterSet set_;
};

} // namespace ravel::fuzzers
