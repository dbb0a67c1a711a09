#include "pipeline/vm/lift.h"

#include "ir/edit.h"
#include "ir/ssa.h"
#include "pipeline/vm/file.h"
#include "pipeline/vm/layout.h"
#include "pipeline/vm/opcodes.h"

#include <algorithm>

namespace ravel::vm {
namespace {

using ir::BlockId;
using ir::Terminator;
using ir::ValueId;

/// Writes each register as a variable, and leaves it to `rebuild_ssa` to find the values.
class Lifter {
public:
  explicit Lifter(const Function& source) : source_(source), frame_(source), blocks_(source) {
    const auto targets_start = [](const Instruction& each) { return std::ranges::count(each.targets, 0U) != 0; };
    // No edge may lead to a function's first block, so a jump to the first instruction needs a block in front.
    first_block_ = std::ranges::any_of(source.code, targets_start) ? 1 : 0;
  }

  ir::Function run(std::string name) {
    lifted_ = {.name = std::move(name), .result_types = source_.result_types};
    lifted_.blocks.resize(first_block_ + blocks_.size());
    lifted_.blocks[ir::entry_block].parameters = variables(source_.parameters);
    lifted_.blocks[ir::entry_block].terminator = Terminator::br(edge_to(0));
    for (const BlockId block : IdRange<BlockId>{blocks_.size()}) {
      ir::Block& into = lifted_.blocks[edge_to(blocks_.begin(block)).target];
      for (uint32_t position = blocks_.begin(block); position < blocks_.end(block); ++position)
        if (!info(source_.code[position].opcode).ends_block())
          into.instructions.push_back(lift_instruction(source_.code[position]));
      into.terminator = lift_terminator(source_.code[blocks_.end(block) - 1], blocks_.end(block));
    }
    // Unreachable code is removed, since it may read registers that were never set.
    ir::remove_unreachable_blocks(lifted_);
    // A verified function needs no poison, so any that appears shows a fault in the verifier.
    ir::rebuild_ssa(lifted_, ir::Unassigned::Poison);
    return std::move(lifted_);
  }

private:
  ir::Instruction lift_instruction(const Instruction& instruction) {
    if (const std::optional<ir::Op> op = info(instruction.opcode).op)
      return {*op, variables(instruction.results), variables(instruction.operands), instruction.immediate,
              instruction.callees};
    // A `drop` becomes a copy, so that it still counts as a step and is still the last use of its reference.
    return {ir::Op::Copy, {lifted_.value_types.add(ir::Type::Ref)}, variables(instruction.operands)};
  }

  Terminator lift_terminator(const Instruction& last, uint32_t next) {
    const std::vector<ValueId> operands = variables(last.operands);
    switch (last.opcode) {
    case Opcode::Jump:
      return Terminator::br(edge_to(last.targets[0]));
    case Opcode::JumpIf:
      return Terminator::cond_br(operands[0], edge_to(last.targets[0]), edge_to(next));
    case Opcode::JumpUnless:
      return Terminator::cond_br(operands[0], edge_to(next), edge_to(last.targets[0]));
    case Opcode::Switch: {
      Terminator terminator{ir::TerminatorKind::Switch, operands, {edge_to(next)}, last.case_values};
      for (const uint32_t target : last.targets)
        terminator.edges.push_back(edge_to(target));
      return terminator;
    }
    case Opcode::Yield:
      return Terminator::yield(operands[0], edge_to(last.targets[0]));
    case Opcode::Return:
      return Terminator::ret(operands);
    case Opcode::Trap:
      return {};
    default:
      return Terminator::br(edge_to(next));
    }
  }

  ir::Edge edge_to(uint32_t position) const {
    return {id_at<BlockId>(first_block_ + index(blocks_.containing(position)))};
  }

  std::vector<ValueId> variables(std::span<const Register> registers) {
    std::vector<ValueId> all;
    for (const Register reg : registers) {
      std::optional<ValueId>& variable = variables_[frame_.slot(reg)];
      if (!variable)
        variable = lifted_.value_types.add(reg.type);
      all.push_back(*variable);
    }
    return all;
  }

  const Function& source_;
  FrameLayout frame_;
  BasicBlocks blocks_;
  std::vector<std::optional<ValueId>> variables_{frame_.size()};
  uint32_t first_block_ = 0;
  ir::Function lifted_;
};

} // namespace

ir::Case lift(const Module& module) {
  ir::Case subject{{.array_words = module.array_words}, module.launch, module.inputs};
  for (const ir::FunctionId id : module.functions.ids())
    subject.program.functions.add(
        Lifter(module.functions[id]).run(id == ir::entry_function ? "main" : fmt::format("f{}", index(id))));
  return subject;
}

Result<ir::Case> lift(std::string_view bytes, std::string_view file) {
  RAVEL_LET(module, load_verified(bytes, file));
  return lift(module);
}

} // namespace ravel::vm
