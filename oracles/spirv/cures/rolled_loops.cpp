#include "oracles/spirv/cures/rolled_loops.h"

#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"

#include <algorithm>
#include <map>

namespace ravel::cures {

using spirv::Id;

std::set<Id> blocks_from(const spirv::Function& function, Id header, Id merge, bool up_to_exit) {
  std::map<Id, std::span<const uint32_t>> branches;
  for (const spirv::Block& block : function.blocks)
    branches[block.label] = block.terminator().operands;
  std::set<Id> found;
  for (std::vector work{header}; !work.empty();) {
    const auto branch = branches.find(work.back());
    work.pop_back();
    if (branch != branches.end() && branch->first != merge && found.insert(branch->first).second &&
        !(up_to_exit && std::ranges::count(branch->second, merge) != 0))
      work.insert(work.end(), branch->second.begin(), branch->second.end());
  }
  return found;
}

bool has_effect(spv::Op opcode) {
  using enum spv::Op;
  return opcode == OpStore || opcode == OpFunctionCall || opcode == OpControlBarrier ||
         (opcode >= OpAtomicStore && opcode <= OpAtomicXor);
}

bool asks_to_unroll(const spirv::Instruction& declaration) {
  return declaration.opcode == spv::Op::OpLoopMerge && declaration.operands.size() == 3 &&
         declaration.operands[2] == std::to_underlying(spv::LoopControlMask::Unroll);
}

oracles::PassEdit keep_rolled(std::string pass, bool (*picks)(const spirv::Function&, Id header, Id merge)) {
  const auto without_request = [picks](const spirv::Function& function, const spirv::Block& header,
                                       const spirv::Instruction& declaration) -> std::optional<Replacement> {
    if (!asks_to_unroll(declaration) || !picks(function, header.label, declaration.operands[0]))
      return std::nullopt;
    return {{spv::Op::OpLoopMerge, {declaration.operands[0], declaration.operands[1], 0}}};
  };
  return {std::move(pass), replace_in_context(without_request)};
}

oracles::Cure partly(oracles::Cure for_full_unrolling) {
  for_full_unrolling.name.insert(0, "partly-");
  for_full_unrolling.edit.pass = "loop-unroll-partial";
  return for_full_unrolling;
}

} // namespace ravel::cures
