#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"
#include "oracles/spirv/tools/artifact.h"

#include <set>

namespace ravel::cures {
namespace {

using spv::Op;

/// Turns each store to a whole variable that its function also loads into an atomic store. The pass reads neither its
/// scope nor its ordering, so the pointer stands in for both.
oracles::ArtifactPtr disguise_stores(const oracles::Artifact& artifact) {
  const auto module = spirv::read_module(artifact);
  if (!module)
    return nullptr;
  std::set<std::pair<spirv::Id, spirv::Id>> loaded;
  const auto key = [](const spirv::Function& function, const spirv::Instruction& access) {
    return std::pair(function.definition->result, access.operands[0]);
  };
  for (const spirv::Function& function : module->functions())
    for (const spirv::Block& block : function.blocks)
      for (const spirv::Instruction& load : block.instructions)
        if (const spirv::Instruction* pointer =
                load.opcode == Op::OpLoad ? module->definition(load.operands[0]) : nullptr;
            pointer != nullptr && pointer->opcode == Op::OpVariable)
          loaded.insert(key(function, load));
  return replace_in_context([&](const spirv::Function& function, const spirv::Block&,
                                const spirv::Instruction& store) -> std::optional<Replacement> {
    if (store.opcode != Op::OpStore || store.operands.size() != 2 || !loaded.contains(key(function, store)))
      return std::nullopt;
    return {{Op::OpAtomicStore, {store.operands[0], store.operands[0], store.operands[0], store.operands[1]}}};
  })(artifact);
}

std::optional<Replacement> restore(const spirv::Instruction& store) {
  if (store.opcode != Op::OpAtomicStore || store.operands[0] != store.operands[1])
    return std::nullopt;
  return {{Op::OpStore, {store.operands[0], store.operands[3]}}};
}

} // namespace

/// `loop-fission` splits a loop whose halves both use one variable, since it takes a dependence of unknown distance for
/// one within a round. This shows each store to such a variable to the pass as an atomic one, which stops a split.
oracles::Cure shared_variable_split() {
  return {.name = "shared-variable-split", .edit = {"loop-fission", disguise_stores, replace_instructions(restore)}};
}

} // namespace ravel::cures
