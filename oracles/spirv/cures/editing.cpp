#include "oracles/spirv/cures/editing.h"

#include "oracles/spirv/tools/artifact.h"

namespace ravel::cures {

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
            std::vector<uint32_t> body{instruction.type, instruction.result};
            std::erase(body, 0);
            const auto kept = old.subspan(copied, end - instruction.operands.size() - body.size() - 1 - copied);
            body.insert(body.end(), other->operands.begin(), other->operands.end());
            words.insert(words.end(), kept.begin(), kept.end());
            words.push_back(static_cast<uint32_t>((body.size() + 1) << spv::WordCountShift) |
                            std::to_underlying(other->opcode));
            words.insert(words.end(), body.begin(), body.end());
            copied = end;
          }
    const auto rest = old.subspan(copied);
    words.insert(words.end(), rest.begin(), rest.end());
    return copied == 0 ? nullptr : spirv::make_module_artifact(words);
  };
}

} // namespace ravel::cures
