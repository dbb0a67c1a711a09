#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"

#include <algorithm>
#include <map>
#include <set>

namespace ravel::cures {
namespace {

using spirv::Id;

/// The labels that `header` leads to without passing `merge`. If `up_to_exit`, no path goes on from a branch to that.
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

/// Whether the code from a loop's header to its exit has an effect, or a result that is read after the loop.
bool last_test_matters(const spirv::Function& function, Id header, Id merge) {
  const std::set<Id> loop = blocks_from(function, header, merge, false);
  const std::set<Id> test = blocks_from(function, header, merge, true);
  std::set<Id> read_outside;
  for (const spirv::Block& block : function.blocks)
    for (const spirv::Instruction& instruction :
         loop.contains(block.label) ? block.instructions.first(0) : block.instructions)
      read_outside.insert(instruction.operands.begin(), instruction.operands.end());
  read_outside.erase(0);
  return std::ranges::any_of(function.blocks, [&](const spirv::Block& block) {
    return test.contains(block.label) && std::ranges::any_of(block.instructions, [&](const spirv::Instruction& one) {
             const bool carried = block.label == header && one.opcode == spv::Op::OpPhi;
             return has_effect(one.opcode) || (!carried && read_outside.contains(one.result));
           });
  });
}

std::optional<Replacement> keep_rolled(const spirv::Function& function, const spirv::Block& header,
                                       const spirv::Instruction& declaration) {
  constexpr uint32_t unroll = std::to_underlying(spv::LoopControlMask::Unroll);
  if (declaration.opcode != spv::Op::OpLoopMerge || declaration.operands.size() != 3 ||
      declaration.operands[2] != unroll || !last_test_matters(function, header.label, declaration.operands[0]))
    return std::nullopt;
  return {{spv::Op::OpLoopMerge, {declaration.operands[0], declaration.operands[1], 0}}};
}

} // namespace

/// A loop of n trips runs the code up to its exit n + 1 times, and SPIRV-Tools' unroller makes n copies. This takes the
/// request to unroll from each loop in which that shows.
oracles::Cure unrolled_last_check() {
  return {.name = "unrolled-last-check", .edit = {"loop-unroll", replace_in_context(keep_rolled)}};
}

} // namespace ravel::cures
