#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"

namespace ravel::cures {
namespace {

/// Turns a load into an atomic load. The pass reads neither its scope nor its ordering, so the pointer stands in for
/// both.
std::optional<Replacement> disguise(const spirv::Instruction& load) {
  if (load.opcode != spv::Op::OpLoad || load.operands.size() != 1)
    return std::nullopt;
  return {{spv::Op::OpAtomicLoad, std::vector(3, load.operands[0])}};
}

std::optional<Replacement> restore(const spirv::Instruction& load) {
  if (load.opcode != spv::Op::OpAtomicLoad || load.operands[0] != load.operands[1])
    return std::nullopt;
  return {{spv::Op::OpLoad, {load.operands[0]}}};
}

} // namespace

/// SPIRV-Tools 2023.1 hoists a load out of a loop that writes its variable. This shows each load to the pass as an
/// atomic one, which it does not move.
oracles::Cure hoisted_load() {
  return {.name = "hoisted-load",
          .edit = {"loop-invariant-code-motion", replace_instructions(disguise), replace_instructions(restore)}};
}

} // namespace ravel::cures
