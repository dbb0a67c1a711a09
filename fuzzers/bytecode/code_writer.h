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
  /// Forgets all but these, as at the target of a jump.
  void assume(RegisterSet registers) { set_ = std::move(registers); }
  /// Sets each of these that may be unset.
  void establish(const RegisterSet& registers);
  /// A set register of the type. It sets one if it must.
  vm::Register operand(ir::Type type);
  /// A type that has registers, of those that pass the test.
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
  /// Appends an opcode that has an op and is not a call.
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
