#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"
#include "oracles/spirv/cures/rolled_loops.h"
#include "oracles/spirv/tools/artifact.h"

#include <algorithm>
#include <map>

namespace ravel::cures {
namespace {

using spirv::Id;
using spv::Op;

/// Whether a branch is on one of the eight comparisons that order two integers, whose opcodes are consecutive.
bool is_on_compare(const spirv::Function& function, const spirv::Instruction& branch) {
  return branch.opcode == Op::OpBranchConditional && std::ranges::any_of(function.blocks, [&](const auto& block) {
           return std::ranges::any_of(block.instructions, [&](const spirv::Instruction& instruction) {
             return instruction.result == branch.operands[0] && instruction.opcode >= Op::OpUGreaterThan &&
                    instruction.opcode <= Op::OpSLessThanEqual;
           });
         });
}

/// Whether one block leads to a loop's merge block, and that is not a block of the loop which branches on a comparison.
bool lacks_compare(const spirv::Function& function, const std::set<Id>& loop, Id merge) {
  std::vector<const spirv::Block*> exits;
  for (const spirv::Block& block : function.blocks)
    if (std::ranges::count(block.terminator().operands, merge) != 0)
      exits.push_back(&block);
  return exits.size() == 1 && !(loop.contains(exits[0]->label) && is_on_compare(function, exits[0]->terminator()));
}

/// For each block whose innermost loop lacks a comparison, that loop's merge block.
std::map<Id, Id> break_targets(const spirv::Module& module) {
  std::map<Id, Id> targets;
  for (const spirv::Function& function : module.functions())
    // An inner loop's header stands after the outer one's, so it has the last word.
    for (const spirv::Block& header : function.blocks) {
      const auto declaration = std::ranges::find(header.instructions, Op::OpLoopMerge, &spirv::Instruction::opcode);
      if (declaration == header.instructions.end())
        continue;
      const Id merge = declaration->operands[0];
      const std::set<Id> loop = blocks_from(function, header.label, merge, false);
      const bool is_picked = lacks_compare(function, loop, merge);
      for (const Id block : loop)
        if (is_picked)
          targets[block] = merge;
        else
          targets.erase(block);
    }
  return targets;
}

/// Makes each plain branch in such a loop break too. The pass does not read the new condition, so the label of the
/// merge block stands in for it.
oracles::ArtifactPtr add_breaks(const oracles::Artifact& artifact) {
  const auto module = spirv::read_module(artifact);
  if (!module)
    return nullptr;
  const std::map<Id, Id> targets = break_targets(*module);
  return replace_in_context([&](const spirv::Function&, const spirv::Block& block,
                                const spirv::Instruction& branch) -> std::optional<Replacement> {
    const auto merge = targets.find(block.label);
    if (branch.opcode != Op::OpBranch || merge == targets.end())
      return std::nullopt;
    return {{Op::OpBranchConditional, {merge->second, branch.operands[0], merge->second}}};
  })(artifact);
}

std::optional<Replacement> remove_break(const spirv::Instruction& branch) {
  if (branch.opcode != Op::OpBranchConditional || branch.operands[0] != branch.operands[2])
    return std::nullopt;
  return {{Op::OpBranch, {branch.operands[1]}}};
}

} // namespace

/// `loop-fusion` looks for the comparison that ends a loop, and does not check that it has found one. It leaves a loop
/// with a break alone, so this gives a break to each loop that has no such comparison, while the pass runs.
oracles::Cure loop_without_compare() {
  return {.name = "loop-without-compare", .edit = {"loop-fusion", add_breaks, replace_instructions(remove_break)}};
}

} // namespace ravel::cures
