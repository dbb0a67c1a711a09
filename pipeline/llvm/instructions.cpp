// How FunctionWriter spells each op that is not arithmetic.

#include "pipeline/llvm/function_writer.h"
#include "pipeline/llvm/types.h"
#include "support/assert.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

using ir::Op;

/// Instructions that LLVM's cost models call free, which passes therefore move about. The last two read a wrapper that
/// is built where the operand is defined, so that the copy depends on nothing in its own block.
enum class Copy : uint8_t { Bitcast, Freeze, ExtractValue, ExtractElement, Count };

Copy copy_spelling(const ir::Instruction& instruction, ir::Type type) {
  const auto spelling = static_cast<Copy>(instruction.immediate % std::to_underlying(Copy::Count));
  if (spelling == Copy::Bitcast && is_aggregate(type))
    return Copy::Freeze;
  // No target has registers for a vector of i1.
  const bool fits_vector = is_scalar(type) && (is_number(type) || type == ir::Type::Ref);
  return spelling == Copy::ExtractElement && !fits_vector ? Copy::ExtractValue : spelling;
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
  if (wrappers_[id] == 0)
    return;
  const std::string type = type_name(function().type(id));
  if (wrappers_[id] & bit(Copy::ExtractValue))
    line("%pair{} = insertvalue {{ i32, {} }} zeroinitializer, {}, 1", index(id), type, typed(id));
  if (wrappers_[id] & bit(Copy::ExtractElement))
    line("%vector{} = insertelement <2 x {}> zeroinitializer, {}, i32 0", index(id), type, typed(id));
}

std::string FunctionWriter::copy(const ir::Instruction& instruction) {
  const ir::ValueId source = instruction.operands[0];
  const std::string type = type_name(function().type(source));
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

std::string FunctionWriter::masked(ir::ValueId id, uint64_t count) {
  return value("and {}, {}", typed(id), spell_constant(function().type(id), count - 1));
}

std::string FunctionWriter::flatten(ir::Type from, const std::string& pointer) {
  return type_name(from) == "ptr" ? pointer : value("addrspacecast {} {} to ptr", type_name(from), pointer);
}

std::string FunctionWriter::constant(ir::Type type, uint64_t bits) {
  if (kind(type) != ir::TypeKind::Pointer)
    return spell_constant(type, bits);
  if (type == ir::Type::FlatPointer) {
    const ir::Type from = (bits & ir::flat_global_bit) != 0 ? ir::Type::GlobalPointer : ir::Type::PrivatePointer;
    return flatten(from, constant(from, bits & ~ir::flat_global_bit));
  }
  return bits == 0 ? memory(type)
                   : value("getelementptr inbounds i8, {} {}, i32 {}", type_name(type), memory(type),
                           static_cast<int32_t>(bits));
}

std::string FunctionWriter::composite(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  const ir::Type type = function().type(instruction.results[0]);
  const auto insert = [&](const std::string& whole, ir::ValueId part, const std::string& position) {
    return is_vector(type) ? value("insertelement {} {}, {}, i32 {}", type_name(type), whole, typed(part), position)
                           : value("insertvalue {} {}, {}, {}", type_name(type), whole, typed(part), position);
  };
  const bool varies = instruction.op == Op::ExtractAt || instruction.op == Op::InsertAt;
  const std::string position = varies ? operand(operands.back()) : std::to_string(instruction.immediate);
  if (instruction.op == Op::Insert || instruction.op == Op::InsertAt)
    return insert(operand(operands[0]), operands[1], position);
  if (instruction.op == Op::Extract || instruction.op == Op::ExtractAt)
    return is_vector(function().type(operands[0])) ? value("extractelement {}, i32 {}", typed(operands[0]), position)
                                                   : value("extractvalue {}, {}", typed(operands[0]), position);

  std::vector<std::string> parts(length(type));
  for (uint32_t n = 0; n < parts.size(); ++n)
    parts[n] = instruction.op == Op::Shuffle ? fmt::format("i32 {}", ir::shuffle_pick(instruction.immediate, n))
                                             : typed(operands[n]);
  const std::string list = join(parts, ", ");
  if (instruction.op == Op::Shuffle)
    return value("shufflevector {}, {}, <{} x i32> <{}>", typed(operands[0]), typed(operands[1]), parts.size(), list);
  // If all the members are constants, so is the whole, and it needs no instruction.
  if (!list.contains('%'))
    return is_vector(type) ? '<' + list + '>' : is_array(type) ? '[' + list + ']' : "{ " + list + " }";
  std::string whole = "poison";
  for (size_t n = 0; n < operands.size(); ++n)
    whole = insert(whole, operands[n], std::to_string(n));
  return whole;
}

void FunctionWriter::write_instruction(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  if (info(instruction.op).features.intersects(ir::interactions)) {
    const std::string result = interact(instruction);
    for (const ir::ValueId id : instruction.results)
      operands_[id] = result;
    return;
  }
  switch (instruction.op) {
  case Op::Emit:
    return record(ir::Tag::Emit, operands[0]);
  case Op::Yielded:
    return record(ir::Tag::Yield, operands[0]);
  case Op::Store:
    return line("store {}, {}", typed(operands[1]), array_word(masked(operands[0], subject_.program.array_words)));
  case Op::Write:
    return line("store {}, {}, align {}", typed(operands[1]), typed(operands[0]), instruction.immediate);
  case Op::Save:
    return line("store {}, {}", typed(operands[0]), frame_slot(instruction.immediate));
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
    return constant(type, instruction.immediate);
  case Op::Poison:
    return "poison";
  case Op::Copy:
    return copy(instruction);
  case Op::Box:
  case Op::Unbox:
    return operand(operands[0]);
  case Op::Not:
    return value("xor {}, {}", typed(operands[0]), spell_constant(type, bit_mask(type)));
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
  case Op::Compose:
  case Op::Extract:
  case Op::ExtractAt:
  case Op::Insert:
  case Op::InsertAt:
  case Op::Shuffle:
    return composite(instruction);
  case Op::Advance:
    return value("getelementptr inbounds [{} x i8], {}, {}", immediate, typed(operands[0]), typed(operands[1]));
  case Op::Flatten:
    return flatten(function().type(operands[0]), operand(operands[0]));
  case Op::Read:
    return value("load {}, {}, align {}{}", type_name(type), typed(operands[0]), immediate,
                 function().type(operands[0]) == ir::Type::UniformPointer ? ", !invariant.load !{}" : "");
  case Op::Restore:
    return value("load {}, {}", type_name(type), frame_slot(immediate));
  default:
    return arithmetic(instruction);
  }
}

} // namespace ravel::llvm_ir
