#include "pipeline/vm/opcodes.h"
#include "pipeline/vm/text.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace ravel::vm {
namespace {

std::vector<std::string> names(std::span<const Register> registers) {
  std::vector<std::string> all;
  for (const Register reg : registers)
    all.push_back(to_string(reg));
  return all;
}

std::string line_of_words(std::string line, std::span<const uint32_t> words) {
  for (const uint32_t word : words)
    line += fmt::format(" {}", word);
  return line + '\n';
}

} // namespace

std::string to_string(Register reg) {
  return fmt::format("{}{}{}", reg.move ? "move " : "", bank_letters[std::to_underlying(reg.type)], reg.number);
}

std::string to_string(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  std::vector<std::string> fields;
  fields.reserve(instruction.callees.size());
  for (const ir::FunctionId callee : instruction.callees)
    fields.push_back(fmt::format("@{}", index(callee)));
  for (const Register operand : instruction.operands)
    fields.push_back(to_string(operand));
  if (row.has_immediate)
    fields.push_back(fmt::format("{}", instruction.immediate));
  for (size_t i = 0; i < instruction.targets.size(); ++i) {
    const std::string value = i < instruction.case_values.size() ? fmt::format("{}: ", instruction.case_values[i]) : "";
    fields.push_back(fmt::format("{}^{}", value, instruction.targets[i]));
  }
  return fmt::format("{}{}{}{}{}", join(names(instruction.results), ", "), instruction.results.empty() ? "" : " = ",
                     row.name, fields.empty() ? "" : " ", join(fields, ", "));
}

std::string disassemble(const Function& function, ir::FunctionId id) {
  std::string text = fmt::format("func @{}({})", index(id), join(names(function.parameters), ", "));
  for (size_t i = 0; i < function.result_types.size(); ++i)
    text += fmt::format("{} {}", i == 0 ? " ->" : ",", ir::name(function.result_types[i]));
  text += '\n';

  std::set<uint32_t> targets;
  for (const Instruction& instruction : function.code)
    targets.insert(instruction.targets.begin(), instruction.targets.end());
  for (uint32_t position = 0; position < function.code.size(); ++position) {
    if (targets.contains(position))
      text += fmt::format("^{}:\n", position);
    text += fmt::format("  {}\n", to_string(function.code[position]));
  }
  return text;
}

std::string disassemble(const Module& module) {
  std::string text = fmt::format("bytecode {}\n", format_version);
  const ir::Launch one_lane;
  if (module.launch.group_size != one_lane.group_size)
    text += line_of_words("group_size", module.launch.group_size);
  if (module.launch.group_count != one_lane.group_count)
    text += line_of_words("group_count", module.launch.group_count);
  if (module.array_words != 0)
    text += fmt::format("array {}\n", module.array_words);
  const ir::Inputs& inputs = module.inputs;
  if (!inputs.uniform.empty())
    text += line_of_words("input", inputs.uniform);
  // The lanes are counted from the input words, since the launch of a module that is not verified may say anything.
  for (uint32_t lane = 0; inputs.lane_words != 0 && lane < inputs.per_lane.size() / inputs.lane_words; ++lane)
    text += line_of_words(fmt::format("lane {}:", lane), inputs.row(lane));
  for (const ir::FunctionId id : module.functions.ids())
    text += '\n' + disassemble(module.functions[id], id);
  return text;
}

} // namespace ravel::vm
