#include "fuzzers/mutators/edits.h"
#include "ir/dominators.h"
#include "ir/edit.h"
#include "ir/inline.h"
#include "ir/ssa.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace ravel::fuzzers {
namespace {

using ir::BlockId;
using ir::Function;
using ir::FunctionId;
using ir::Op;
using ir::Type;
using ir::ValueId;

/// The most parameters, and results, of an outlined function.
constexpr size_t widest_signature = 64;

/// Moves a block and those it dominates to a function that returns the number of the exit that was taken, and then
/// the values for every exit. What the region defines can leave it only as the arguments of its exits.
class Outliner {
public:
  Outliner(const Function& function, BlockId root) : root_(root), callee_(function) {
    const ir::Dominators dominators(ir::control_flow_graph(function));
    IndexVector<ValueId, bool> known(function.value_types.size(), false);
    // In this order a definition comes before its uses.
    for (BlockId id : dominators.dominated(root)) {
      const ir::Block& block = function.blocks[id];
      for_each_definition(block, [&](ValueId value) { known[value] = true; });
      for_each_use(block, [&](ValueId value) {
        if (!known[value])
          captured_.push_back(value);
        known[value] = true;
      });
      if (block.terminator.kind == ir::TerminatorKind::Return)
        add_exit(id, std::nullopt, block.terminator.operands);
      for (size_t i = 0; i < block.terminator.edges.size(); ++i)
        if (const ir::Edge& edge = block.terminator.edges[i]; !dominators.dominates(root, edge.target))
          add_exit(ir::split_edge(callee_, id, i), edge.target, edge.arguments);
    }
  }

  bool fits() const {
    return !exits_.empty() && results_.size() < widest_signature &&
           captured_.size() + callee_.blocks[root_].parameters.size() <= widest_signature;
  }

  /// Rewrites the function that was analysed, and returns the new one.
  Function apply(Function& caller, FunctionId callee_id) {
    ir::Instruction call{.op = Op::Call, .operands = captured_, .callees = {callee_id}};
    const std::vector<ValueId>& root_parameters = caller.blocks[root_].parameters;
    call.operands.insert(call.operands.end(), root_parameters.begin(), root_parameters.end());
    finish_callee(call.operands);
    for (Type type : callee_.result_types)
      call.results.push_back(caller.value_types.add(type));

    ir::Terminator dispatch{ir::TerminatorKind::Switch, {call.results[0]}};
    for (const Exit& exit : exits_) {
      const auto values = std::span(call.results).subspan(1 + exit.first_result, exit.values.size());
      if (!dispatch.edges.empty())
        dispatch.case_values.push_back(static_cast<uint32_t>(dispatch.edges.size()));
      if (exit.target)
        dispatch.edges.push_back({*exit.target, {values.begin(), values.end()}});
      else
        dispatch.edges.push_back(
            {caller.blocks.add({.terminator = ir::Terminator::ret({values.begin(), values.end()})})});
    }
    caller.blocks[root_] = {caller.blocks[root_].parameters,
                            {std::move(call)},
                            exits_.size() == 1 ? ir::Terminator::br(dispatch.edges[0]) : dispatch};
    ir::remove_unreachable_blocks(caller);
    ir::rebuild_ssa(caller, ir::Unassigned::Zero);
    return std::move(callee_);
  }

private:
  struct Exit {
    /// The block of the callee that returns for this exit.
    BlockId block;
    /// Where the exit leads in the caller. It is empty if the exit is a return.
    std::optional<BlockId> target;
    std::vector<ValueId> values;
    size_t first_result;
  };

  void add_exit(BlockId block, std::optional<BlockId> target, const std::vector<ValueId>& values) {
    exits_.push_back({block, target, values, results_.size()});
    // These values are never assigned, so they read as zero in the returns of the other exits.
    for (ValueId value : values)
      results_.push_back(callee_.value_types.add(callee_.type(value)));
  }

  void finish_callee(const std::vector<ValueId>& parameters) {
    callee_.blocks[ir::entry_block] = {parameters, {}, ir::Terminator::br({root_, callee_.blocks[root_].parameters})};
    for (size_t number = 0; const Exit& exit : exits_) {
      std::vector<ValueId> results = results_;
      std::ranges::copy(exit.values, results.begin() + static_cast<ptrdiff_t>(exit.first_result));
      results.insert(results.begin(), ir::append_constant(callee_, exit.block, Type::I32, number++));
      callee_.result_types = ir::types_of(callee_, results);
      callee_.blocks[exit.block].terminator = ir::Terminator::ret(std::move(results));
    }
    ir::remove_unreachable_blocks(callee_);
    ir::rebuild_ssa(callee_, ir::Unassigned::Zero);
  }

  BlockId root_;
  Function callee_;
  std::vector<ValueId> captured_;
  std::vector<Exit> exits_;
  std::vector<ValueId> results_;
};

/// Puts the donor's words after the host's, and gives each lane of the host a row of the donor's.
ir::Inputs joined_inputs(const ir::Case& host, const ir::Case& donor) {
  ir::Inputs joined{.uniform = host.inputs.uniform, .lane_words = host.inputs.lane_words + donor.inputs.lane_words};
  joined.uniform.insert(joined.uniform.end(), donor.inputs.uniform.begin(), donor.inputs.uniform.end());
  if (!joined.uniform.empty())
    joined.uniform.resize(std::bit_ceil(joined.uniform.size()));
  for (uint32_t lane = 0; lane < host.launch.lanes(); ++lane)
    for (const auto row : {host.inputs.row(lane), donor.inputs.row(lane % donor.launch.lanes())})
      joined.per_lane.insert(joined.per_lane.end(), row.begin(), row.end());
  return joined;
}

/// The first of `base`, `base.1`, `base.2` and so on that no function of the program is called.
std::string unused_name(const ir::Program& program, std::string_view base) {
  std::string name(base);
  for (size_t suffix = 1; std::ranges::count(program.functions, name, &Function::name) != 0; ++suffix)
    name = fmt::format("{}.{}", base, suffix);
  return name;
}

} // namespace

bool outline_region(ir::Case& subject, Choices& choices) {
  ir::Program& program = subject.program;
  Function& caller = program.functions[any_function(program, choices)];
  const BlockId root = any_block(caller, choices);
  if (root == ir::entry_block)
    return false;
  Outliner outliner(caller, root);
  if (!outliner.fits())
    return false;
  Function callee = outliner.apply(caller, id_at<FunctionId>(program.functions.size()));
  callee.name = unused_name(program, "outlined");
  program.functions.add(std::move(callee));
  return true;
}

bool inline_call(ir::Case& subject, Choices& choices) {
  ir::Program& program = subject.program;
  const FunctionId caller = any_function(program, choices);
  const auto& blocks = program.functions[caller].blocks;
  std::vector<std::pair<BlockId, size_t>> calls;
  for (BlockId block : blocks.ids())
    for (size_t i = 0; i < blocks[block].instructions.size(); ++i)
      if (blocks[block].instructions[i].op == Op::Call)
        calls.emplace_back(block, i);
  if (calls.empty())
    return false;
  const auto [block, instruction] = choices.pick(calls);
  ir::inline_call(program, caller, block, instruction);
  ir::remove_unreachable_functions(program);
  return true;
}

void splice(ir::Case& host, const ir::Case& donor, Choices& choices) {
  ir::Program& program = host.program;
  const size_t first_function = program.functions.size();
  for (Function function : donor.program.functions) {
    function.name = unused_name(program, function.name);
    for (ir::Block& block : function.blocks)
      for (ir::Instruction& instruction : block.instructions) {
        instruction.immediate += instruction.op == Op::Input       ? host.inputs.uniform.size()
                                 : instruction.op == Op::LaneInput ? host.inputs.lane_words
                                 : info(instruction.op).immediate == ir::Immediate::FrameSlot ? program.frame.size()
                                                                                              : 0;
        for (FunctionId& callee : instruction.callees)
          callee = id_at<FunctionId>(first_function + index(callee));
      }
    program.functions.add(std::move(function));
  }
  program.array_words = std::max(program.array_words, donor.program.array_words);
  program.global_words = std::max(program.global_words, donor.program.global_words);
  host.launch.wave_size = host.launch.wave_size != 0 ? host.launch.wave_size : donor.launch.wave_size;
  if (program.shared.words == 0)
    program.shared = donor.program.shared;
  program.ieee_floats |= donor.program.ieee_floats;
  program.frame.insert(program.frame.end(), donor.program.frame.begin(), donor.program.frame.end());
  host.inputs = joined_inputs(host, donor);

  Function& main = program.functions[ir::entry_function];
  const BlockId block = any_block(main, choices);
  const ValueId result = main.value_types.add(donor.program.functions[ir::entry_function].result_types[0]);
  std::vector<ir::Instruction>& instructions = main.blocks[block].instructions;
  instructions.push_back({.op = Op::Call, .results = {result}, .callees = {id_at<FunctionId>(first_function)}});
  instructions.push_back({Op::Emit, {}, {result}});
  if (choices.percent(70)) {
    ir::inline_call(program, ir::entry_function, block, instructions.size() - 2);
    ir::remove_unreachable_functions(program);
  }
}

} // namespace ravel::fuzzers
