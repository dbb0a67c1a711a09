#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/rolled_loops.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool follows_another_request(const spirv::Function& function, spirv::Id header, spirv::Id /*merge*/) {
  const auto own = std::ranges::find(function.blocks, header, &spirv::Block::label);
  return std::any_of(function.blocks.begin(), own,
                     [](const spirv::Block& block) { return std::ranges::any_of(block.instructions, asks_to_unroll); });
}

} // namespace

/// Once SPIRV-Tools has unrolled a loop in part, its control-flow graph lacks the new blocks, which the function's next
/// loop looks up. This takes the request to unroll from each loop but a function's first.
oracles::Cure partly_unrolled_twice() {
  return {.name = "partly-unrolled-twice", .edit = keep_rolled("loop-unroll-partial", follows_another_request)};
}

} // namespace ravel::cures
