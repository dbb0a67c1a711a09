#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/rolled_loops.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool goes_on_after_merge(const spirv::Function& function, spirv::Id header, spirv::Id merge) {
  const std::set<spirv::Id> loop = blocks_from(function, header, merge, false);
  return std::any_of(std::ranges::find(function.blocks, merge, &spirv::Block::label), function.blocks.end(),
                     [&](const spirv::Block& block) { return loop.contains(block.label); });
}

} // namespace

/// SPIRV-Tools' unroller leaves a loop's blocks where they stand, though they then dominate its merge block. This takes
/// the request to unroll from each loop with a block that stands after that.
oracles::Cure unrolled_after_merge() {
  return {.name = "unrolled-after-merge", .edit = keep_rolled("loop-unroll", goes_on_after_merge)};
}

} // namespace ravel::cures
