#include "oracles/spirv/cures/extra_break.h"

#include "oracles/spirv/cures/editing.h"
#include "oracles/spirv/cures/rolled_loops.h"
#include "oracles/spirv/tools/artifact.h"

#include <algorithm>
#include <map>

namespace ravel::cures {
namespace {

using spirv::Id;
using spv::Op;

/// For each block whose innermost loop is picked, that loop's merge block.
std::map<Id, Id> break_targets(const spirv::Module& module, LoopChoice picks) {
  std::map<Id, Id> targets;
  for (const spirv::Function& function : module.functions())
    // An inner loop's header stands after the outer one's, so it has the last word.
    for (const spirv::Block& header : function.blocks) {
      const auto declaration = std::ranges::find(header.instructions, Op::OpLoopMerge, &spirv::Instruction::opcode);
      if (declaration == header.instructions.end())
        continue;
      const Id merge = declaration->operands[0];
      const std::set<Id> loop = blocks_from(function, header.label, merge, false);
      const bool is_picked = picks(function, header, loop, merge);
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
oracles::ArtifactPtr add_breaks(const oracles::Artifact& artifact, LoopChoice picks) {
  const auto module = spirv::read_module(artifact);
  if (!module)
    return nullptr;
  const std::map<Id, Id> targets = break_targets(*module, picks);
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

oracles::PassEdit with_extra_breaks(std::string pass, LoopChoice picks) {
  return {std::move(pass), [picks](const oracles::Artifact& module) { return add_breaks(module, picks); },
          replace_instructions(remove_break)};
}

} // namespace ravel::cures
