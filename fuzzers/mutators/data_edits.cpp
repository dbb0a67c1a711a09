#include "fuzzers/generators/inputs.h"
#include "fuzzers/generators/wave_moves.h"
#include "fuzzers/mutators/edits.h"
#include "ir/edit.h"
#include "ir/ssa.h"
#include "ir/typing.h"
#include "ir/wave_words.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

/// Draws a new value. It is mostly near the old one, since many words are counts.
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

/// The other pure ops that can stand where this one does, and that need no feature which the program lacks.
std::vector<ir::Op> stand_ins(const ir::Function& function, ir::Instruction instruction, ir::Features features) {
  const ir::OpInfo& old = ir::info(instruction.op);
  std::vector<ir::Op> ops;
  for (const ir::OpInfo& op : ir::op_table()) {
    instruction.op = op.op;
    if (op.op != old.op && op.effect == ir::Effect::Pure && !op.pipeline_only && op.immediate == old.immediate &&
        op.features.subset_of(features) && check_types(function, instruction))
      ops.push_back(op.op);
  }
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
    const ir::Type type = function.type(old.results[0]);
    instruction.immediate = is_aggregate(type) ? 0 : changed(old.immediate, type, choices);
  } else if (old.op == ir::Op::Copy) {
    instruction.immediate = choices.below(ir::copy_spellings);
  } else if (ir::info(old.op).immediate == ir::Immediate::Combiner) {
    instruction.immediate = choices.below(ir::combiner_ops.size());
  } else if (const ir::Immediate kind = ir::info(old.op).immediate;
             kind == ir::Immediate::Member || kind == ir::Immediate::Picks) {
    instruction.immediate ^= uint64_t{choices.between(1, 3)}
                             << (kind == ir::Immediate::Picks ? 4 * choices.below(ir::max_members) : 0);
    if (!check_types(function, instruction))
      instruction = old;
  } else if (operands.size() >= 2 && function.type(operands.back()) == function.type(operands[operands.size() - 2]) &&
             choices.one_in(3)) {
    std::swap(operands.back(), operands[operands.size() - 2]);
  } else if (ir::info(old.op).effect == ir::Effect::Pure && !operands.empty()) {
    if (const auto ops = stand_ins(function, old, features_of(subject.program)); !ops.empty())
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

bool pack_parameters(ir::Case& subject, Choices& choices) {
  ir::Function& function = subject.program.functions[any_function(subject.program, choices)];
  const ir::BlockId target = any_block(function, choices);
  const std::vector<ir::ValueId> parameters = function.blocks[target].parameters;
  if (target == ir::entry_block || parameters.size() < 2)
    return false;
  const size_t count = choices.between(2, std::min<size_t>(parameters.size(), ir::max_members));
  const size_t kept = parameters.size() - count;
  const std::vector<ir::Type> types = ir::types_of(function, std::span(parameters).last(count));
  if (!std::ranges::all_of(types, ir::may_be_member))
    return false;
  const bool as_vector =
      is_scalar(types[0]) && std::ranges::count(types, types[0]) == std::ssize(types) && choices.percent(70);
  const ir::Type type = as_vector ? ir::vector_of(types[0], static_cast<uint32_t>(count)) : ir::struct_of(types);

  for (const ir::BlockId from : function.blocks.ids())
    for (ir::Edge& edge : function.blocks[from].terminator.edges)
      if (edge.target == target) {
        const auto members = std::span(edge.arguments).last(count);
        members[0] = ir::append(function, from, ir::Op::Compose, type, {members.begin(), members.end()});
        edge.arguments.resize(kept + 1);
      }
  ir::Block& block = function.blocks[target];
  block.parameters.resize(kept);
  const ir::ValueId whole = ir::add_parameter(function, target, type);
  for (size_t n = count; n-- > 0;)
    block.instructions.insert(block.instructions.begin(), {ir::Op::Extract, {parameters[kept + n]}, {whole}, n});
  return true;
}

bool add_wave_op(ir::Case& subject, Choices& choices) {
  if (subject.launch.wave_size == 0)
    return false;
  ir::Function& function = subject.program.functions[any_function(subject.program, choices)];
  const ir::BlockId block = any_block(function, choices);
  if (choices.one_in(2))
    return add_echo(function, block, choices);
  const bool wide = features_of(subject.program).contains(ir::Feature::I64);
  Insertion at(function, block, choices.below(function.blocks[block].instructions.size() + 1), choices);
  add_exact_op(at, subject.launch.wave_size, wide, choices);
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
  // The same word is changed in many rows, so that lanes that agreed come apart.
  const uint32_t word = choices.below(inputs.lane_words);
  const uint32_t first = choices.below(subject.launch.lanes());
  Choices lanes(choices.bits32());
  for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane)
    if (lane == first || lanes.one_in(3))
      change(inputs.per_lane[size_t{lane} * inputs.lane_words + word], lanes);
  return true;
}

bool change_launch(ir::Case& subject, Choices& choices) {
  ir::Launch launch = draw_launch(choices, {});
  launch.wave_size = subject.launch.wave_size;
  if (launch == subject.launch)
    return false;
  // A reduced case has only a lane or two. The new lanes get variants of the old lanes' rows.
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
