#include "ir/typing.h"

#include <algorithm>

namespace ravel::ir {
namespace {

Result<> check_immediate(const OpInfo& row, uint64_t value, Type t, Type result) {
  if (row.immediate == Immediate::Bits && is_aggregate(t) && value != 0)
    return error("a constant {} can only be 0; 'compose' makes the others", name(t));
  if (row.immediate == Immediate::Bits && value > bit_mask(t))
    return error("{} does not fit in {}", value, name(t));
  if (row.immediate != Immediate::Picks)
    return {};
  bool valid = value >> (4 * length(result)) == 0;
  for (uint32_t n = 0; n < length(result); ++n)
    valid = valid && shuffle_pick(value, n) < 2 * length(t);
  return valid ? Result<>()
               : error("'{}' needs {} hexadecimal digits, each below {}", row.name, length(result), 2 * length(t));
}

} // namespace

std::string spell(std::span<const Type> types) {
  std::string text;
  for (Type type : types)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", name(type));
  return "(" + text + ")";
}

Result<> check_types(const Function& function, const Instruction& instruction) {
  const OpInfo& row = info(instruction.op);
  const size_t results = row.result == Slot::None ? 0 : 1;
  const Type result = instruction.results.empty() ? Type::I32 : function.type(instruction.results[0]);
  const bool composes = row.operands[0] == Slot::Members;
  const size_t operands = composes ? length(result) : row.operand_count();
  if (instruction.operands.size() != operands || instruction.results.size() != results || !instruction.callees.empty())
    return error("'{}' takes {} operand(s) and gives {} result(s)", row.name, operands, results);

  const auto* slot = std::ranges::find(row.operands, Slot::T);
  const Type t = slot == row.operands.end() ? result : function.type(instruction.operands[slot - row.operands.begin()]);
  const uint64_t position = row.immediate == Immediate::Member ? instruction.immediate : 0;
  bool typed = row.types == TypeClass::Unused || admits(row.types, t);
  if (typed && position >= length(t))
    return error("{} has no member {}", name(t), position);
  for (size_t n = 0; n < operands; ++n)
    typed = typed &&
            fits(row.operands[composes ? 0 : n], t, function.type(instruction.operands[n]), composes ? n : position);
  if (!typed || (results == 1 && !fits(row.result, t, result, position)))
    return error("'{}' cannot take {} and give {}", row.name, spell(types_of(function, instruction.operands)),
                 spell(types_of(function, instruction.results)));
  return check_immediate(row, instruction.immediate, t, result);
}

} // namespace ravel::ir
