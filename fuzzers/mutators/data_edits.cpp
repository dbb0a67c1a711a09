#include "fuzzers/generators/inputs.h"
#include "fuzzers/mutators/edits.h"
#include "ir/ssa.h"

namespace ravel::fuzzers {
namespace {

/// Mostly near the old value, since many words are counts.
uint64_t changed(uint64_t bits, ir::Type type, Choices& choices) {
  const uint32_t kind = choices.below(5);
  if (kind < 2)
    bits += kind == 0 ? 1 : ~uint64_t{0};
  else if (kind < 4)
    bits ^= uint64_t{1} << choices.below(kind == 2 ? std::min(4U, ir::bit_width(type)) : ir::bit_width(type));
  else
    bits = choices.bits64();
  return bits & ir::bit_mask(type);
}

/// The other pure ops that can stand wherever this one does.
std::vector<ir::Op> stand_ins(const ir::OpInfo& old, ir::Type t) {
  std::vector<ir::Op> ops;
  for (const ir::OpInfo& op : ir::op_table())
    if (op.op != old.op && op.effect == ir::Effect::Pure && !op.pipeline_only && op.result == old.result &&
        op.operands == old.operands && op.immediate == old.immediate && ir::admits(op.types, t))
      ops.push_back(op.op);
  return ops;
}

} // namespace

bool change_instruction(ir::Case& subject, Choices& choices) {
  ir::Function& function = subject.program.functions[any_function(subject.program, choices)];
  std::vector<ir::Instruction>& instructions = function.blocks[any_block(function, choices)].instructions;
  if (instructions.empty())
    return false;
  ir::Instruction& instruction = instructions[choices.below(instructions.size())];
  const ir::Instruction old = instruction;
  std::vector<ir::ValueId>& operands = instruction.operands;
  if (old.op == ir::Op::Const) {
    instruction.immediate = changed(old.immediate, function.type(old.results[0]), choices);
  } else if (old.op == ir::Op::Copy) {
    instruction.immediate = choices.below(ir::copy_spellings);
  } else if (operands.size() >= 2 && function.type(operands.back()) == function.type(operands[operands.size() - 2]) &&
             choices.one_in(3)) {
    std::swap(operands.back(), operands[operands.size() - 2]);
  } else if (ir::info(old.op).effect == ir::Effect::Pure && !operands.empty()) {
    if (const auto ops = stand_ins(ir::info(old.op), function.type(operands.back())); !ops.empty())
      instruction.op = choices.pick(ops);
  }
  return instruction != old;
}

bool remove_instruction(ir::Case& subject, Choices& choices) {
  ir::Function& function = subject.program.functions[any_function(subject.program, choices)];
  std::vector<ir::Instruction>& instructions = function.blocks[any_block(function, choices)].instructions;
  if (instructions.empty())
    return false;
  instructions.erase(instructions.begin() + choices.below(instructions.size()));
  ir::rebuild_ssa(function, ir::Unassigned::Zero);
  return true;
}

bool change_inputs(ir::Case& subject, Choices& choices) {
  ir::Inputs& inputs = subject.inputs;
  const auto change = [](uint32_t& word, Choices& source) {
    word = static_cast<uint32_t>(changed(word, ir::Type::I32, source));
  };
  if (!inputs.uniform.empty() && (inputs.lane_words == 0 || choices.one_in(3))) {
    change(inputs.uniform[choices.below(inputs.uniform.size())], choices);
    return true;
  }
  if (inputs.lane_words == 0)
    return false;
  // One word of many rows, so that lanes that agreed come apart.
  const uint32_t word = choices.below(inputs.lane_words);
  const uint32_t first = choices.below(subject.launch.lanes());
  Choices lanes(choices.bits32());
  for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane)
    if (lane == first || lanes.one_in(3))
      change(inputs.per_lane[size_t{lane} * inputs.lane_words + word], lanes);
  return true;
}

bool change_launch(ir::Case& subject, Choices& choices) {
  const ir::Launch launch = draw_launch(choices, {});
  if (launch == subject.launch)
    return false;
  // A reduced case has a lane or two. Its new lanes get variants of their rows.
  Choices lanes(choices.bits32());
  std::vector<uint32_t> rows;
  for (uint32_t lane = 0; lane < launch.lanes(); ++lane)
    for (uint32_t word : subject.inputs.row(lane % subject.launch.lanes()))
      rows.push_back(lane >= subject.launch.lanes() && lanes.one_in(3)
                         ? static_cast<uint32_t>(changed(word, ir::Type::I32, lanes))
                         : word);
  subject.launch = launch;
  subject.inputs.per_lane = std::move(rows);
  return true;
}

} // namespace ravel::fuzzers
