#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/extra_break.h"
#include "oracles/spirv/cures/rolled_loops.h"

#include <algorithm>
#include <map>

namespace ravel::cures {
namespace {

using spirv::Id;
using spirv::Instruction;

/// Whether a loop has an effect in its header, or one that the pass ties to a branch. It follows operands and users
/// within the loop, but not the users of a phi.
bool copies_effect(const spirv::Function& function, const spirv::Block& header, const std::set<Id>& loop,
                   Id /*merge*/) {
  if (std::ranges::any_of(header.instructions, has_effect, &Instruction::opcode))
    return true;
  std::map<Id, const Instruction*> definitions;
  std::multimap<Id, const Instruction*> users;
  std::vector<const Instruction*> work;
  for (const spirv::Block& block : function.blocks) {
    if (!loop.contains(block.label))
      continue;
    work.push_back(&block.terminator());
    for (const Instruction& instruction : block.instructions) {
      definitions[instruction.result] = &instruction;
      for (const Id operand : instruction.operands)
        users.emplace(operand, &instruction);
    }
  }
  definitions.erase(0);
  users.erase(0);
  for (std::set<const Instruction*> seen; !work.empty();) {
    const Instruction* const instruction = work.back();
    work.pop_back();
    if (has_effect(instruction->opcode))
      return true;
    if (!seen.insert(instruction).second)
      continue;
    for (const Id operand : instruction->operands)
      if (const auto definition = definitions.find(operand); definition != definitions.end())
        work.push_back(definition->second);
    if (instruction->opcode != spv::Op::OpPhi)
      for (auto [user, end] = users.equal_range(instruction->result); user != end; ++user)
        work.push_back(user->second);
  }
  return false;
}

} // namespace

/// `loop-fission` keeps the header, and all that is tied to a branch, in both loops, even if that has an effect. This
/// stops it from splitting such a loop.
oracles::Cure effect_in_both_loops() {
  return {.name = "effect-in-both-loops", .edit = with_extra_breaks("loop-fission", copies_effect)};
}

} // namespace ravel::cures
