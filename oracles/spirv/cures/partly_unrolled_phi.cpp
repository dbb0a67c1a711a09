#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/rolled_loops.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool merge_has_phi_or_feeds_one(const spirv::Function& function, spirv::Id /*header*/, spirv::Id merge) {
  return std::ranges::any_of(function.blocks, [&](const spirv::Block& block) {
    return std::ranges::any_of(block.instructions, [&](const spirv::Instruction& one) {
      return one.opcode == spv::Op::OpPhi && (block.label == merge || std::ranges::count(one.operands, merge) != 0);
    });
  });
}

} // namespace

/// When SPIRV-Tools unrolls a loop in part, it may add a second loop with a copy of the merge block, and updates no phi
/// in or after that. This takes the request to unroll from each loop with such a phi.
oracles::Cure partly_unrolled_phi() {
  return {.name = "partly-unrolled-phi", .edit = keep_rolled("loop-unroll-partial", merge_has_phi_or_feeds_one)};
}

} // namespace ravel::cures
