#include "oracles/spirv/cures/editing.h"

#include "oracles/spirv/tools/artifact.h"

namespace ravel::cures {

void append_instruction(std::vector<uint32_t>& words, const spirv::Instruction& instruction) {
  std::vector<uint32_t> body{instruction.type, instruction.result};
  std::erase(body, 0);
  body.insert(body.end(), instruction.operands.begin(), instruction.operands.end());
  words.push_back(static_cast<uint32_t>((body.size() + 1) << spv::WordCountShift) |
                  std::to_underlying(instruction.opcode));
  words.insert(words.end(), body.begin(), body.end());
}

oracles::Edit replace_instructions(std::optional<Replacement> (*replace)(const spirv::Instruction&)) {
  return replace_in_context([replace](const spirv::Function&, const spirv::Block&,
                                      const spirv::Instruction& instruction) { return replace(instruction); });
}

oracles::Edit replace_in_context(
    std::function<std::optional<Replacement>(const spirv::Function&, const spirv::Block&, const spirv::Instruction&)>
        replace) {
  return [replace = std::move(replace)](const oracles::Artifact& artifact) -> oracles::ArtifactPtr {
    const auto module = spirv::read_module(artifact);
    if (!module)
      return nullptr;
    const std::span<const uint32_t> old = module->words();
    std::vector<uint32_t> words;
    size_t copied = 0;
    for (const spirv::Function& function : module->functions())
      for (const spirv::Block& block : function.blocks)
        for (const spirv::Instruction& instruction : block.instructions)
          if (const auto other = replace(function, block, instruction)) {
            const auto end = static_cast<size_t>(std::to_address(instruction.operands.end()) - old.data());
            const size_t ids = (instruction.type != 0 ? 1 : 0) + (instruction.result != 0 ? 1 : 0);
            const auto kept = old.subspan(copied, end - instruction.operands.size() - ids - 1 - copied);
            words.insert(words.end(), kept.begin(), kept.end());
            append_instruction(words, {other->opcode, instruction.type, instruction.result, other->operands});
            copied = end;
          }
    const auto rest = old.subspan(copied);
    words.insert(words.end(), rest.begin(), rest.end());
    return copied == 0 ? nullptr : spirv::make_module_artifact(words);
  };
}

std::optional<Replacement> as_atomic_load(const spirv::Instruction& load) {
  if (load.opcode != spv::Op::OpLoad || load.operands.size() != 1)
    return std::nullopt;
  return {{spv::Op::OpAtomicLoad, std::vector(3, load.operands[0])}};
}

std::optional<Replacement> as_plain_load(const spirv::Instruction& load) {
  if (load.opcode != spv::Op::OpAtomicLoad || load.operands[0] != load.operands[1])
    return std::nullopt;
  return {{spv::Op::OpLoad, {load.operands[0]}}};
}

} // namespace ravel::cures
