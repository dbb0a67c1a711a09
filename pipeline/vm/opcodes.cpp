#include "pipeline/vm/opcodes.h"

#include "support/assert.h"

#include <algorithm>

namespace ravel::vm {
namespace {

using ir::Op;

/// An opcode with the name and the fields of an op.
OpcodeInfo like(Opcode opcode, Op op) {
  const ir::OpInfo& row = ir::info(op);
  return {.opcode = opcode,
          .name = row.name,
          .results = row.result == ir::Slot::None ? uint8_t{0} : uint8_t{1},
          .operands = static_cast<uint8_t>(row.operand_count()),
          // The VM has only one way to spell a copy, so it needs no immediate for that.
          .has_immediate = row.immediate != ir::Immediate::None && row.immediate != ir::Immediate::Spelling,
          .op = op};
}

OpcodeInfo calling(Opcode opcode, Op op, uint8_t callees) {
  return {opcode, ir::info(op).name, any_length, any_length, 0, callees, true, false, op};
}

std::vector<OpcodeInfo> make_table() {
  using enum Opcode;
  std::vector<OpcodeInfo> table = {
      // clang-format off
      like(Const, Op::Const), like(Copy, Op::Copy), like(Add, Op::Add), like(Sub, Op::Sub), like(Mul, Op::Mul),
      like(And, Op::And), like(Or, Op::Or), like(Xor, Op::Xor), like(Not, Op::Not),
      like(Shl, Op::Shl), like(LShr, Op::LShr), like(AShr, Op::AShr),
      like(UMin, Op::UMin), like(UMax, Op::UMax), like(SMin, Op::SMin), like(SMax, Op::SMax),
      like(PopCount, Op::PopCount),
      like(Eq, Op::Eq), like(Ne, Op::Ne), like(ULt, Op::ULt), like(ULe, Op::ULe), like(SLt, Op::SLt), like(SLe, Op::SLe),
      like(Select, Op::Select), like(ZExt, Op::ZExt), like(SExt, Op::SExt), like(Trunc, Op::Trunc),
      like(Box, Op::Box), like(Unbox, Op::Unbox), like(LaneId, Op::LaneId), like(GroupId, Op::GroupId),
      like(Input, Op::Input), like(InputAt, Op::InputAt), like(LaneInput, Op::LaneInput),
      like(Load, Op::Load), like(Store, Op::Store), like(Emit, Op::Emit),
      // clang-format on
      calling(Call, Op::Call, 1),
      calling(CallIndirect, Op::CallIndirect, any_length),
      {.opcode = Drop, .name = "drop", .operands = 1},
      {.opcode = Jump, .name = "jump", .targets = 1, .falls_through = false},
      {.opcode = JumpIf, .name = "jump_if", .operands = 1, .targets = 1},
      {.opcode = JumpUnless, .name = "jump_unless", .operands = 1, .targets = 1},
      {.opcode = Switch, .name = "switch", .operands = 1, .targets = any_length},
      {.opcode = Yield, .name = "yield", .operands = 1, .targets = 1, .falls_through = false},
      {.opcode = Return, .name = "return", .operands = any_length, .falls_through = false},
      {.opcode = Trap, .name = "trap", .falls_through = false},
  };
  for (size_t position = 0; position < table.size(); ++position)
    RAVEL_ASSERT(std::to_underlying(table[position].opcode) == position);
  return table;
}

template <class Key, class Field>
std::optional<Opcode> find_by(const Key& key, Field OpcodeInfo::* field) {
  for (const OpcodeInfo& row : opcode_table())
    if (row.*field == key)
      return row.opcode;
  return std::nullopt;
}

} // namespace

std::span<const OpcodeInfo> opcode_table() {
  static const std::vector<OpcodeInfo> table = make_table();
  return table;
}

const OpcodeInfo& info(Opcode opcode) { return opcode_table()[std::to_underlying(opcode)]; }
std::optional<Opcode> find_opcode(std::string_view name) { return find_by(name, &OpcodeInfo::name); }
std::optional<Opcode> find_opcode(Op op) { return find_by(op, &OpcodeInfo::op); }

bool well_shaped(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  const auto has = [](const auto& field, uint8_t length) { return length == any_length || field.size() == length; };
  return has(instruction.results, row.results) && has(instruction.operands, row.operands) &&
         has(instruction.targets, row.targets) && has(instruction.callees, row.callees) &&
         instruction.case_values.size() == (row.has_case_values() ? instruction.targets.size() : 0) &&
         (row.has_immediate || instruction.immediate == 0);
}

} // namespace ravel::vm
