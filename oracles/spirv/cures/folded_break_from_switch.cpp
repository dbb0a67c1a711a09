#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"
#include "oracles/spirv/tools/artifact.h"

#include <algorithm>
#include <set>

namespace ravel::cures {
namespace {

using spirv::Id;
using spv::Op;

/// The merge block that a block declares, or 0.
Id merge_of(const spirv::Block& block) {
  const auto declaration = std::ranges::find_if(block.instructions, [](const spirv::Instruction& one) {
    return one.opcode == Op::OpSelectionMerge || one.opcode == Op::OpLoopMerge;
  });
  return declaration == block.instructions.end() ? 0 : declaration->operands[0];
}

/// Whether an arm of a selection ends in a break from a switch. Like the pass, this steps over nested constructs.
bool breaks_from_switch(const spirv::Function& function, const spirv::Block& header, Id arm) {
  std::set<Id> switch_merges;
  for (const spirv::Block& earlier : std::span(function.blocks.data(), &header))
    if (earlier.terminator().opcode == Op::OpSwitch)
      switch_merges.insert(merge_of(earlier));
  for (std::set seen{merge_of(header)}; seen.insert(arm).second;) {
    if (switch_merges.contains(arm))
      return true;
    const auto block = std::ranges::find(function.blocks, arm, &spirv::Block::label);
    if (block == function.blocks.end() || (merge_of(*block) == 0 && block->terminator().opcode != Op::OpBranch))
      return false;
    arm = merge_of(*block) != 0 ? merge_of(*block) : block->terminator().operands[0];
  }
  return false;
}

/// Makes each such branch depend on its own label, which is no constant. Its weights keep the real condition.
oracles::ArtifactPtr hide_conditions(const oracles::Artifact& artifact) {
  const auto module = spirv::read_module(artifact);
  if (!module)
    return nullptr;
  return replace_in_context([&](const spirv::Function& function, const spirv::Block& block,
                                const spirv::Instruction& branch) -> std::optional<Replacement> {
    if (branch.opcode != Op::OpBranchConditional || branch.operands.size() != 3 || merge_of(block) == 0)
      return std::nullopt;
    const spirv::Instruction* condition = module->definition(branch.operands[0]);
    const Op value = condition != nullptr ? condition->opcode : Op::OpNop;
    if ((value != Op::OpConstantTrue && value != Op::OpConstantFalse && value != Op::OpConstantNull) ||
        !breaks_from_switch(function, block, branch.operands[value == Op::OpConstantTrue ? 1 : 2]))
      return std::nullopt;
    return {{branch.opcode, {block.label, branch.operands[1], branch.operands[2], branch.operands[0], 0}}};
  })(artifact);
}

std::optional<Replacement> show_condition(const spirv::Function& /*function*/, const spirv::Block& block,
                                          const spirv::Instruction& branch) {
  if (branch.opcode != Op::OpBranchConditional || branch.operands[0] != block.label)
    return std::nullopt;
  return {{branch.opcode, {branch.operands[3], branch.operands[1], branch.operands[2]}}};
}

} // namespace

/// Once `eliminate-dead-branches` has folded a selection, it looks for the live arm's first exit, and runs on past a
/// break from a switch. This hides the constant of each such selection while the pass runs.
oracles::Cure folded_break_from_switch() {
  return {.name = "folded-break-from-switch",
          .edit = {"eliminate-dead-branches", hide_conditions, replace_in_context(show_condition)}};
}

} // namespace ravel::cures
