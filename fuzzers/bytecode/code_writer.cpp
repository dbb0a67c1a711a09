#include "fuzzers/bytecode/code_writer.h"

#include "pipeline/vm/opcodes.h"

#include <algorithm>

namespace ravel::fuzzers {

using ir::Type;
using vm::Opcode;
using vm::Register;

void CodeWriter::establish(const RegisterSet& registers) {
  for (const Register reg : registers)
    if (!set_.contains(reg))
      define(reg);
}

Register CodeWriter::operand(Type type) {
  const auto first = set_.lower_bound({type, 0});
  const auto count = static_cast<size_t>(std::distance(first, set_.lower_bound({type, style_.bank_sizes[type]})));
  if (count != 0)
    return *std::next(first, choices_.below(count));
  const Register reg = any(type);
  define(reg);
  return reg;
}

/// Appends code that sets a register. It moves no reference, so whatever was set stays set. Each type is made from an
/// `i32`, which is made from nothing.
void CodeWriter::define(Register reg) {
  if (reg.type == Type::Ref) {
    append({Opcode::Box, {reg}, {operand(Type::I32)}});
  } else if (choices_.one_in(4)) {
    append({Opcode::Const, {reg}, {}, draw_bits(reg.type, choices_)});
  } else if (reg.type != Type::I32) {
    append({reg.type == Type::I1 ? Opcode::Trunc : Opcode::SExt, {reg}, {operand(Type::I32)}});
  } else {
    const Opcode opcode = style_.divergent && !choices_.one_in(3) ? Opcode::LaneInput : Opcode::Input;
    append({opcode, {reg}, {}, draw_immediate(ir::info(*vm::info(opcode).op).immediate, reg.type)});
  }
}

void CodeWriter::append(vm::Instruction instruction) {
  // The operands are taken from the right, since only the last mention of a register can move it.
  RegisterSet later;
  for (size_t i = instruction.operands.size(); i-- > 0;) {
    Register& reg = instruction.operands[i];
    if (reg.type == Type::Ref && later.insert(reg).second &&
        (instruction.opcode == Opcode::Drop || choices_.percent(style_.move_percent))) {
      set_.erase(reg);
      reg.move = true;
    }
  }
  set_.insert(instruction.results.begin(), instruction.results.end());
  code_.push_back(std::move(instruction));
}

void CodeWriter::append_op(Opcode opcode) {
  const ir::OpInfo& op = ir::info(*vm::info(opcode).op);
  const auto has_result_type = [&](Type t) {
    return op.result == ir::Slot::None || std::ranges::any_of(vm::bank_types, [&](Type type) {
             return style_.bank_sizes[type] != 0 && ir::fits(op.result, t, type);
           });
  };
  const Type t = op.types == ir::TypeClass::Unused
                     ? Type::I32
                     : draw_type([&](Type type) { return ir::admits(op.types, type) && has_result_type(type); });
  const auto type_in = [&](ir::Slot slot) { return draw_type([&](Type type) { return ir::fits(slot, t, type); }); };

  vm::Instruction instruction{opcode};
  for (size_t i = 0; i < op.operand_count(); ++i)
    instruction.operands.push_back(operand(type_in(op.operands[i])));
  if (op.result != ir::Slot::None)
    instruction.results = {any(type_in(op.result))};
  if (vm::info(opcode).has_immediate)
    instruction.immediate = draw_immediate(op.immediate, t);
  append(std::move(instruction));
}

uint64_t CodeWriter::draw_immediate(ir::Immediate kind, Type type) {
  switch (kind) {
  case ir::Immediate::Dimension:
    return choices_.below(ir::Dimensions().size());
  case ir::Immediate::InputWord:
    return choices_.below(module_.inputs.uniform.size());
  case ir::Immediate::LaneWord:
    return choices_.below(module_.inputs.lane_words);
  default:
    return draw_bits(type, choices_);
  }
}

} // namespace ravel::fuzzers
