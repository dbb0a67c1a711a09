#include "ir/print.h"

#include "ir/floats.h"
#include "ir/oracle_choice.h"
#include "ir/parse.h"
#include "ir/wave_words.h"

#include <iomanip>
#include <sstream>

namespace ravel::ir {
namespace {

template <class Range, class Show>
std::string list(const Range& items, Show show) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty())
      text += ", ";
    text += show(item);
  }
  return text;
}

std::string uses(std::span<const ValueId> values) {
  return list(values, [](ValueId value) { return "%" + std::to_string(index(value)); });
}

std::string definitions(const Function& function, std::span<const ValueId> values) {
  return list(values, [&](ValueId value) { return fmt::format("%{}: {}", index(value), name(function.type(value))); });
}

std::string label(BlockId block) { return "^b" + std::to_string(index(block)); }

std::string print(const Edge& edge) {
  return label(edge.target) + (edge.arguments.empty() ? "" : "(" + uses(edge.arguments) + ")");
}

std::string words(std::span<const uint32_t> values) {
  std::string text;
  for (uint32_t word : values)
    text += " " + std::to_string(word);
  return text;
}

std::string oracle_line(const OracleChoice& choice) {
  const std::string text = to_string(choice);
  if (text.find_first_of("; \t\"\\") == std::string::npos)
    return "oracle " + text + "\n";
  std::ostringstream line;
  line << "oracle " << std::quoted(text) << '\n';
  return line.str();
}

std::string header(const Case& subject) {
  // A case that needs nothing of the newer formats is marked as version 1, so that an older Ravel can read it.
  const bool basic = features_of(subject.program).subset_of(basic_features) && subject.launch.wave_size == 0;
  std::string text = fmt::format("ravel {}\n", basic ? 1 : case_format_version);
  if (subject.oracle)
    text += oracle_line(*subject.oracle);
  if (subject.launch.lanes_per_group() != 1)
    text += "group_size" + words(subject.launch.group_size) + "\n";
  if (subject.launch.groups() != 1)
    text += "group_count" + words(subject.launch.group_count) + "\n";
  if (subject.launch.wave_size != 0)
    text += fmt::format("wave_size {}\n", subject.launch.wave_size);
  if (const Reconvergence rule = subject.program.reconvergence; rule != Reconvergence::PostDominators)
    text += fmt::format("reconvergence {}\n", rule == Reconvergence::Maximal ? "maximal" : "merges");
  if (const SharedMemory& shared = subject.program.shared; shared.words != 0)
    text += fmt::format("shared {} {}{}\n", shared.words, name(shared.type), shared.global ? " global" : "");
  if (subject.program.array_words != 0)
    text += fmt::format("array {}\n", subject.program.array_words);
  if (subject.program.global_words != 0)
    text += fmt::format("global {}\n", subject.program.global_words);
  if (subject.program.ieee_floats)
    text += "floats ieee\n";
  if (!subject.program.frame.empty())
    text += "frame " + list(subject.program.frame, [](Type type) { return name(type); }) + "\n";
  if (!subject.inputs.uniform.empty())
    text += "input" + words(subject.inputs.uniform) + "\n";
  for (uint32_t lane = 0; subject.inputs.lane_words != 0 && lane < subject.launch.lanes(); ++lane)
    text += fmt::format("lane {}:{}\n", lane, words(subject.inputs.row(lane)));
  for (const auto& [lane, trace] : subject.expected)
    text += fmt::format("expect {}: {}\n", lane, to_string(trace));
  return text;
}

std::string immediate(const Function& function, const Instruction& instruction) {
  const uint64_t bits = instruction.immediate;
  if (const auto names = immediate_words(info(instruction.op).immediate); !names.empty())
    return std::string(names[bits]);
  if (instruction.op == Op::Shuffle)
    return fmt::format("0x{:0{}x}", bits, length(function.type(instruction.results[0])));
  if (instruction.op != Op::Const || kind(function.type(instruction.results[0])) != TypeKind::Float)
    return std::to_string(bits);
  const Type type = function.type(instruction.results[0]);
  const double value = float_value(bits, type);
  return float_bits(value, type) == bits ? fmt::format("{}", value) : fmt::format("{:#x}", bits);
}

} // namespace

std::string print(const Program& program, const Function& function, const Instruction& instruction) {
  const OpInfo& row = info(instruction.op);
  std::string text = instruction.results.empty() ? "" : definitions(function, instruction.results) + " = ";
  text += row.name;
  if (row.effect == Effect::Calls) {
    const std::string callees =
        list(instruction.callees, [&](FunctionId id) { return "@" + program.functions[id].name; });
    return fmt::format("{} {}({})", text, instruction.op == Op::Call ? callees : "[" + callees + "]",
                       uses(instruction.operands));
  }
  if (!instruction.operands.empty())
    text += " " + uses(instruction.operands);
  if (row.immediate != Immediate::None)
    text += (instruction.operands.empty() ? " " : ", ") + immediate(function, instruction);
  return text;
}

std::string print(const Terminator& terminator) {
  constexpr std::string_view names[] = {"br", "cond_br", "switch", "return", "unreachable", "yield"};
  std::string rest = uses(terminator.operands);
  for (size_t n = 0; n < terminator.edges.size(); ++n) {
    rest += rest.empty() ? "" : ", ";
    if (terminator.kind == TerminatorKind::Switch && n > 0)
      rest += fmt::format("{}: ", terminator.case_values[n - 1]);
    rest += print(terminator.edges[n]);
  }
  return fmt::format("{}{}{}", names[static_cast<size_t>(terminator.kind)], rest.empty() ? "" : " ", rest);
}

std::string print_header(const Function& function, BlockId id) {
  const Block& block = function.blocks[id];
  std::string text = label(id);
  if (!block.parameters.empty())
    text += "(" + definitions(function, block.parameters) + ")";
  if (block.merge)
    text += " merge " + label(*block.merge);
  if (block.continue_target)
    text += " continue " + label(*block.continue_target);
  return text;
}

std::string print(const Program& program, const Function& function) {
  std::string text = "func @" + function.name;
  if (!function.result_types.empty())
    text += " -> " + list(function.result_types, [](Type type) { return name(type); });
  text += " {\n";
  for (BlockId block : function.blocks.ids()) {
    text += print_header(function, block) + ":\n";
    for (const Instruction& instruction : function.blocks[block].instructions)
      text += "  " + print(program, function, instruction) + "\n";
    text += "  " + print(function.blocks[block].terminator) + "\n";
  }
  return text + "}\n";
}

std::string print(const Case& subject) {
  std::string text = header(subject);
  for (const Function& function : subject.program.functions)
    text += "\n" + print(subject.program, function);
  return text;
}

} // namespace ravel::ir
