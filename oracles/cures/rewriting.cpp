#include "oracles/cures/rewriting.h"

#include "ir/dominators.h"
#include "ir/ssa.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/structurizer/structurize.h"

#include <algorithm>

namespace ravel::cures {
namespace {

/// Remembers what each value last held, to know the operands of the instruction that comes next.
class OperandWatcher final : public ir::Observer {
public:
  using Test = std::function<bool(ir::Op, ir::Type, uint64_t, uint64_t)>;

  OperandWatcher(const ir::Program& program, const Test& holds) : program_(program), holds_(holds) {
    for (const ir::Function& function : program.functions) {
      auto& values = values_[values_.add(IndexVector<ir::ValueId, Value>(function.value_types.size()))];
      for (const ir::Block& block : function.blocks)
        for (const ir::Instruction& instruction : block.instructions)
          if (instruction.operands.size() == 2 && instruction.results.size() == 1)
            values[instruction.results[0]].definition = &instruction;
    }
  }

  void on_value(ir::FunctionId function, ir::ValueId value, uint64_t& bits) override {
    auto& values = values_[function];
    if (const ir::Instruction* made = values[value].definition;
        made != nullptr && holds_(made->op, program_.functions[function].type(value), values[made->operands[0]].bits,
                                  values[made->operands[1]].bits))
      found.emplace(function, value);
    values[value].bits = bits;
  }

  Results found;

private:
  struct Value {
    const ir::Instruction* definition = nullptr;
    uint64_t bits = 0;
  };

  const ir::Program& program_;
  const Test& holds_;
  IndexVector<ir::FunctionId, IndexVector<ir::ValueId, Value>> values_;
};

} // namespace

ir::ValueId Cursor::never() const {
  // No group's id reaches the number of groups. Each block compares with a different number, so that a compiler cannot
  // deduce one test from an earlier one.
  return add(ir::Op::Eq, ir::Type::I1,
             {add(ir::Op::GroupId, ir::Type::I32),
              ir::append_constant(function, block, ir::Type::I32, launch.group_count[0] + index(block))});
}

ir::ValueId Cursor::hidden(ir::ValueId value, ir::Inputs& inputs) const {
  // The value is made to depend on an input word. Some targets are compiled for one launch, but none knows the inputs.
  if (inputs.uniform.empty())
    inputs.uniform = {0};
  const ir::ValueId changed =
      add(ir::Op::Ne, ir::Type::I1,
          {add(ir::Op::Input, ir::Type::I32), ir::append_constant(function, block, ir::Type::I32, inputs.uniform[0])});
  const ir::Type type = function.type(value);
  if (!admits(ir::TypeClass::ScalarInteger, type))
    return add(ir::Op::Select, type, {changed, ir::append_constant(function, block, type, 0), value});
  return add(ir::Op::Xor, type, {value, type == ir::Type::I1 ? changed : add(ir::Op::SExt, type, {changed})});
}

ir::Edge Cursor::edge_with_zeros(ir::BlockId target) const {
  ir::Edge edge{target};
  for (const ir::Type type : types_of(function, function.blocks[target].parameters))
    edge.arguments.push_back(ir::append_constant(function, block, type, 0));
  return edge;
}

bool rewrite_instructions(ir::Case& subject,
                          const std::function<bool(ir::FunctionId, const Cursor&, ir::Instruction&)>& rewrite) {
  bool changed = false;
  for (const ir::FunctionId id : subject.program.functions.ids()) {
    ir::Function& function = subject.program.functions[id];
    for (const ir::BlockId block : function.blocks.ids())
      for (ir::Instruction& instruction : std::exchange(function.blocks[block].instructions, {})) {
        changed |= rewrite(id, {subject.launch, function, block}, instruction);
        function.blocks[block].instructions.push_back(std::move(instruction));
      }
  }
  return changed;
}

bool hide_operand(ir::Case& subject, size_t position,
                  const std::function<bool(ir::FunctionId, const ir::Function&, const ir::Instruction&)>& picks) {
  return rewrite_instructions(
      subject, [&](ir::FunctionId function, const Cursor& cursor, ir::Instruction& instruction) {
        const bool picked = picks(function, cursor.function, instruction);
        if (picked)
          instruction.operands[position] = cursor.hidden(instruction.operands[position], subject.inputs);
        return picked;
      });
}

Results results_where(const ir::Case& subject, const std::function<bool(ir::Op, ir::Type, uint64_t, uint64_t)>& holds) {
  OperandWatcher watcher(subject.program, holds);
  std::ignore = ir::run(subject, {.observer = &watcher});
  return std::move(watcher.found);
}

oracles::Cure before_spirv(std::string name, StructuredRewrite rewrite) {
  const auto edit = [rewrite](const oracles::Artifact& artifact) -> oracles::ArtifactPtr {
    ir::Case subject = as_case(artifact);
    bool changed = false;
    for (ir::Function& function : subject.program.functions) {
      ir::Function other = function;
      if (!rewrite(subject.launch, other))
        continue;
      ir::rebuild_ssa(other, ir::Unassigned::Zero);
      if (spirv::validate(other))
        ir::reorder_blocks(other, spirv::structured_order(other));
      if (spirv::validate(other))
        continue;
      function = std::move(other);
      changed = true;
    }
    return changed ? oracles::make_artifact(std::move(subject)) : nullptr;
  };
  return {.name = std::move(name), .edit = {"spirv", edit}};
}

bool restructure(ir::Function& function) {
  auto structured = structurizer::structurize(function);
  if (!structured)
    return false;
  function = *std::move(structured);
  return true;
}

std::vector<ir::BlockId> blocks_within(const ir::Function& function, const ir::Dominators& dominators,
                                       ir::BlockId header) {
  std::vector<ir::BlockId> blocks;
  std::ranges::copy_if(dominators.dominated(header), std::back_inserter(blocks),
                       [&](ir::BlockId block) { return !dominators.dominates(*function.blocks[header].merge, block); });
  return blocks;
}

std::optional<ir::BlockId> loop_round(const ir::Function& function, const ir::Dominators& dominators,
                                      ir::BlockId block) {
  for (auto at = dominators.immediate(block); at; at = dominators.immediate(*at))
    if (const ir::Block& header = function.blocks[*at];
        header.continue_target && !dominators.dominates(*header.merge, block))
      return at;
  return std::nullopt;
}

std::optional<ir::BlockId> falls_through_to(const ir::Function& function, const ir::Dominators& dominators,
                                            ir::BlockId header, ir::BlockId start) {
  const ir::Block& choice = function.blocks[header];
  const auto is_case = [&](ir::BlockId block) {
    return block != choice.merge && dominators.immediate(block) == header &&
           std::ranges::count(choice.terminator.edges, block, &ir::Edge::target) != 0;
  };
  if (!is_case(start))
    return std::nullopt;
  for (const ir::BlockId block : dominators.dominated(start))
    for (const ir::Edge& edge : function.blocks[block].terminator.edges)
      if (edge.target != start && is_case(edge.target))
        return edge.target;
  return std::nullopt;
}

ir::BlockId add_block_before(ir::Function& function, ir::BlockId header, ir::BlockId target) {
  const ir::Dominators dominators(ir::structural_graph(function));
  const ir::BlockId added = function.blocks.add({});
  ir::Edge onward{target};
  for (const ir::Type type : types_of(function, function.blocks[target].parameters))
    onward.arguments.push_back(ir::add_parameter(function, added, type));
  function.blocks[added].terminator = ir::Terminator::br(std::move(onward));
  for (const ir::BlockId block : dominators.dominated(header))
    for (ir::Edge& edge : function.blocks[block].terminator.edges)
      if (edge.target == target && !dominators.dominates(target, block))
        edge.target = added;
  return added;
}

bool separate_merge(ir::Function& function, ir::BlockId header) {
  const std::optional<ir::BlockId> loop = function.blocks[header].merge;
  if (!loop || !function.blocks[*loop].continue_target)
    return false;
  if (!ir::Dominators(ir::structural_graph(function)).reachable(header))
    return false;
  const ir::BlockId merge = add_block_before(function, header, *loop);
  function.blocks[header].merge = merge;
  return true;
}

bool add_unused_break(const ir::Launch& launch, ir::Function& function, ir::BlockId header) {
  // SwiftShader crashes on a phi in a merge block that heads a loop.
  separate_merge(function, header);
  const ir::Block& old = function.blocks[header];
  const ir::BlockId merge = *old.merge;
  // The header's old branch moves to a block with no merge declaration. That is not valid if it chooses between two
  // blocks of the body.
  const auto leaves_body = [&](const ir::Edge& edge) {
    return edge.target == merge || edge.target == old.continue_target;
  };
  if (old.terminator.edges.size() > 1 && std::ranges::none_of(old.terminator.edges, leaves_body))
    return false;
  const ir::BlockId body = ir::split_block(function, header, 0);
  if (function.blocks[header].continue_target == header)
    function.blocks[header].continue_target = body;
  const Cursor cursor{launch, function, header};
  const ir::ValueId never = cursor.never();
  ir::Edge exit = cursor.edge_with_zeros(merge);
  function.blocks[header].terminator = ir::Terminator::cond_br(never, std::move(exit), {body});
  return true;
}

} // namespace ravel::cures
