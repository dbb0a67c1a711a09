#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/rolled_loops.h"

#include <algorithm>

namespace ravel::cures {
namespace {

bool body_has_phi_from_header(const spirv::Function& function, spirv::Id header, spirv::Id merge) {
  return std::ranges::any_of(function.blocks, [&](const spirv::Block& block) {
    const spirv::Instruction& first = block.instructions.front();
    return block.label != header && block.label != merge && first.opcode == spv::Op::OpPhi &&
           std::ranges::count(first.operands, header) != 0;
  });
}

} // namespace

/// When SPIRV-Tools copies a loop's body, it keeps each mention of the header for the sake of the back edge, even in a
/// phi. This takes the request to unroll from each loop whose body has such a phi.
oracles::Cure unrolled_body_phi() {
  return {.name = "unrolled-body-phi", .edit = keep_rolled("loop-unroll", body_has_phi_from_header)};
}

} // namespace ravel::cures
