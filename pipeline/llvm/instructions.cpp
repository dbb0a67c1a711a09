// How FunctionWriter spells each op.

#include "pipeline/llvm/function_writer.h"
#include "support/assert.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

using ir::Op;

enum class Form : uint8_t { Binary, Shift, Intrinsic, Cast };

struct Spelling {
  Op op;
  Form form;
  std::string_view name;
};

constexpr Spelling spellings[] = {
    {Op::Add, Form::Binary, "add"},      {Op::Sub, Form::Binary, "sub"},
    {Op::Mul, Form::Binary, "mul"},      {Op::And, Form::Binary, "and"},
    {Op::Or, Form::Binary, "or"},        {Op::Xor, Form::Binary, "xor"},
    {Op::Eq, Form::Binary, "icmp eq"},   {Op::Ne, Form::Binary, "icmp ne"},
    {Op::ULt, Form::Binary, "icmp ult"}, {Op::ULe, Form::Binary, "icmp ule"},
    {Op::SLt, Form::Binary, "icmp slt"}, {Op::SLe, Form::Binary, "icmp sle"},
    {Op::Shl, Form::Shift, "shl"},       {Op::LShr, Form::Shift, "lshr"},
    {Op::AShr, Form::Shift, "ashr"},     {Op::UMin, Form::Intrinsic, "umin"},
    {Op::UMax, Form::Intrinsic, "umax"}, {Op::SMin, Form::Intrinsic, "smin"},
    {Op::SMax, Form::Intrinsic, "smax"}, {Op::PopCount, Form::Intrinsic, "ctpop"},
    {Op::ZExt, Form::Cast, "zext"},      {Op::SExt, Form::Cast, "sext"},
    {Op::Trunc, Form::Cast, "trunc"},
};

/// Instructions that LLVM's cost models call free, which passes therefore move about. The last two read a wrapper that
/// is built where the operand is defined, so that the copy depends on nothing in its own block.
enum class Copy : uint8_t { Bitcast, Freeze, ExtractValue, ExtractElement, Count };

Copy copy_spelling(const ir::Instruction& instruction, ir::Type type) {
  const auto spelling = static_cast<Copy>(instruction.immediate % std::to_underlying(Copy::Count));
  // No target has registers for a vector of i1.
  return spelling == Copy::ExtractElement && type == ir::Type::I1 ? Copy::ExtractValue : spelling;
}

constexpr uint8_t bit(Copy spelling) { return 1U << std::to_underlying(spelling); }

} // namespace

void FunctionWriter::find_wrapped_values() {
  for (const ir::Block& block : function().blocks)
    for (const ir::Instruction& instruction : block.instructions)
      if (instruction.op == Op::Copy)
        wrappers_[instruction.operands[0]] |= bit(copy_spelling(instruction, function().type(instruction.operands[0])));
}

void FunctionWriter::wrap(ir::ValueId id) {
  const std::string_view type = type_name(function().type(id));
  if (wrappers_[id] & bit(Copy::ExtractValue))
    line("%pair{} = insertvalue {{ i32, {} }} zeroinitializer, {}, 1", index(id), type, typed(id));
  if (wrappers_[id] & bit(Copy::ExtractElement))
    line("%vector{} = insertelement <2 x {}> zeroinitializer, {}, i32 0", index(id), type, typed(id));
}

std::string FunctionWriter::copy(const ir::Instruction& instruction) {
  const ir::ValueId source = instruction.operands[0];
  const std::string_view type = type_name(function().type(source));
  switch (copy_spelling(instruction, function().type(source))) {
  case Copy::Freeze:
    return value("freeze {}", typed(source));
  case Copy::ExtractValue:
    return value("extractvalue {{ i32, {} }} %pair{}, 1", type, index(source));
  case Copy::ExtractElement:
    return value("extractelement <2 x {}> %vector{}, i32 0", type, index(source));
  default:
    return value("bitcast {} to {}", typed(source), type);
  }
}

std::string FunctionWriter::masked(ir::ValueId id, uint64_t count) { return value("and {}, {}", typed(id), count - 1); }

void FunctionWriter::write_instruction(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  switch (instruction.op) {
  case Op::Emit:
    return record(ir::Tag::Emit, operands[0]);
  case Op::Yielded:
    return record(ir::Tag::Yield, operands[0]);
  case Op::Store:
    return line("store {}, {}", typed(operands[1]), array_word(masked(operands[0], subject_.program.array_words)));
  case Op::Call:
  case Op::CallIndirect: {
    const std::vector<std::string> results = call(instruction);
    for (size_t n = 0; n < results.size(); ++n)
      operands_[instruction.results[n]] = results[n];
    return;
  }
  default:
    operands_[instruction.results[0]] = compute(instruction);
  }
}

std::string FunctionWriter::compute(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  const auto immediate = static_cast<uint32_t>(instruction.immediate);
  const ir::Type type = function().type(instruction.results[0]);
  switch (instruction.op) {
  case Op::Const:
    if (type == ir::Type::I1)
      return immediate != 0 ? "true" : "false";
    return std::to_string(ir::sign_extend(instruction.immediate, type));
  case Op::Poison:
    return "poison";
  case Op::Copy:
    return copy(instruction);
  case Op::Box:
  case Op::Unbox:
    return operand(operands[0]);
  case Op::Not:
    return value("xor {}, -1", typed(operands[0]));
  case Op::Select:
    return value("select {}, {}, {}", typed(operands[0]), typed(operands[1]), typed(operands[2]));
  case Op::LaneId:
    return lane_id(immediate);
  case Op::GroupId:
    return group_id(immediate);
  case Op::Input:
    return input(std::to_string(immediate));
  case Op::InputAt:
    return input(masked(operands[0], subject_.inputs.uniform.size()));
  case Op::LaneInput:
    return lane_input(immediate);
  case Op::Load:
    return value("load i32, {}", array_word(masked(operands[0], subject_.program.array_words)));
  default:
    break;
  }

  const Spelling* spelling = std::ranges::find(spellings, instruction.op, &Spelling::op);
  RAVEL_ASSERT(spelling != std::end(spellings));
  if (spelling->form == Form::Cast)
    return value("{} {} to {}", spelling->name, typed(operands[0]), type_name(type));
  if (spelling->form == Form::Intrinsic) {
    std::vector<std::string> arguments(operands.size());
    std::ranges::transform(operands, arguments.begin(), [&](ir::ValueId id) { return typed(id); });
    return intrinsic(type_name(type), fmt::format("{}.{}", spelling->name, type_name(type)), arguments);
  }
  return value("{} {}, {}", spelling->name, typed(operands[0]),
               spelling->form == Form::Shift ? masked(operands[1], ir::bit_width(type)) : operand(operands[1]));
}

} // namespace ravel::llvm_ir
