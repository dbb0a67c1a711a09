#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/rolled_loops.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool merge_has_phi_of_one_value(const spirv::Function& function, spirv::Id /*header*/, spirv::Id merge) {
  return std::ranges::any_of(function.blocks, [&](const spirv::Block& block) {
    const spirv::Instruction& first = block.instructions.front();
    return block.label == merge && first.opcode == spv::Op::OpPhi && first.operands.size() == 2;
  });
}

} // namespace

/// When SPIRV-Tools unrolls a loop in full, the last copy of the latch leads to the merge block, whose phis still name
/// the old exit. This takes the request to unroll from each loop with one exit and such a phi.
oracles::Cure unrolled_merge_phi() {
  return {.name = "unrolled-merge-phi", .edit = keep_rolled("loop-unroll", merge_has_phi_of_one_value)};
}

} // namespace ravel::cures
