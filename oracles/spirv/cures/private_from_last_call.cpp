#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/editing.h"
#include "oracles/spirv/tools/artifact.h"

#include <algorithm>

namespace ravel::cures {
namespace {

using spv::Op;

bool is_entry_point(const spirv::Module& module, const spirv::Function& function) {
  return std::ranges::any_of(module.globals(), [&](const spirv::Instruction& global) {
    return global.opcode == Op::OpEntryPoint && global.operands[1] == function.definition->result;
  });
}

/// Whether an instruction loads a private variable that its block has not yet written.
bool reads_earlier_value(const spirv::Module& module, const spirv::Block& block, const spirv::Instruction& load) {
  const spirv::Instruction* variable = load.opcode == Op::OpLoad ? module.definition(load.operands[0]) : nullptr;
  if (variable == nullptr || variable->opcode != Op::OpVariable ||
      spv::StorageClass{variable->operands[0]} != spv::StorageClass::Private)
    return false;
  return std::none_of(block.instructions.data(), &load, [&](const spirv::Instruction& store) {
    return store.opcode == Op::OpStore && store.operands[0] == variable->result;
  });
}

oracles::ArtifactPtr disguise_loads(const oracles::Artifact& artifact) {
  const auto module = spirv::read_module(artifact);
  if (!module)
    return nullptr;
  return replace_in_context(
      [&](const spirv::Function& function, const spirv::Block& block, const spirv::Instruction& load) {
        return reads_earlier_value(*module, block, load) && !is_entry_point(*module, function) ? as_atomic_load(load)
                                                                                               : std::nullopt;
      })(artifact);
}

} // namespace

/// `private-to-local` moves a variable into the one function that uses it, though that may read what its last call
/// wrote. This shows each such load to the pass as an atomic one, whose variable it does not move.
oracles::Cure private_from_last_call() {
  return {.name = "private-from-last-call",
          .edit = {"private-to-local", disguise_loads, replace_instructions(as_plain_load)}};
}

} // namespace ravel::cures
