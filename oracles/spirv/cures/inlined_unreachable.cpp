#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"

namespace ravel::cures {
namespace {

template <spv::Op From, spv::Op To>
std::optional<Replacement> respell(const spirv::Instruction& terminator) {
  return terminator.opcode == From ? std::optional(Replacement{To}) : std::nullopt;
}

} // namespace

/// SPIRV-Tools inlines a function that has `OpUnreachable` into a continue construct, which must reach its back edge.
/// It knows not to do that with the other ways to abort. So while the pass runs, each `OpUnreachable` becomes one
/// of those that no shader under test has.
oracles::Cure inlined_unreachable() {
  return {.name = "inlined-unreachable",
          .edit = {"inline-entry-points-exhaustive",
                   replace_instructions(respell<spv::Op::OpUnreachable, spv::Op::OpTerminateRayKHR>),
                   replace_instructions(respell<spv::Op::OpTerminateRayKHR, spv::Op::OpUnreachable>)}};
}

} // namespace ravel::cures
