#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/extra_break.h"

#include <algorithm>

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
bool lacks_compare(const spirv::Function& function, const spirv::Block& /*header*/, const std::set<Id>& loop,
                   Id merge) {
  std::vector<const spirv::Block*> exits;
  for (const spirv::Block& block : function.blocks)
    if (std::ranges::count(block.terminator().operands, merge) != 0)
      exits.push_back(&block);
  return exits.size() == 1 && !(loop.contains(exits[0]->label) && is_on_compare(function, exits[0]->terminator()));
}

} // namespace

/// `loop-fusion` looks for the comparison that ends a loop, and does not check that it has found one. This makes it
/// pass over each loop that has no such comparison.
oracles::Cure loop_without_compare() {
  return {.name = "loop-without-compare", .edit = with_extra_breaks("loop-fusion", lacks_compare)};
}

} // namespace ravel::cures
