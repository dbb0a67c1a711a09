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
/// It knows not to do that with `OpKill`, so this turns each `OpUnreachable` into an `OpKill` while the pass runs.
oracles::Cure inlined_unreachable() {
  return {.name = "inlined-unreachable",
          .edit = {"inline-entry-points-exhaustive",
                   replace_instructions(respell<spv::Op::OpUnreachable, spv::Op::OpKill>),
                   replace_instructions(respell<spv::Op::OpKill, spv::Op::OpUnreachable>)}};
}

} // namespace ravel::cures
