#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/rolled_loops.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool lacks_preheader(const spirv::Function& function, spirv::Id header, spirv::Id merge) {
  const std::set<spirv::Id> loop = blocks_from(function, header, merge, false);
  std::vector<spv::Op> entering;
  for (const spirv::Block& block : function.blocks)
    if (!loop.contains(block.label) && std::ranges::count(block.terminator().operands, header) != 0)
      entering.push_back(block.terminator().opcode);
  return entering != std::vector{spv::Op::OpBranch};
}

} // namespace

/// SPIRV-Tools' unroller reads a loop's preheader without asking whether it has one. This takes the request to unroll
/// from each loop that is entered in any other way than by one plain branch.
oracles::Cure unrolled_without_preheader() {
  return {.name = "unrolled-without-preheader", .edit = keep_rolled("loop-unroll", lacks_preheader)};
}

} // namespace ravel::cures
