#include "bench/planted/rewrite.h"

#include "oracles/amdgpu/loader/assembler_testing.h"
#include "oracles/spirv/tools/artifact.h"
#include "pipeline/spirv/validator/environment.h"

#include <regex>

namespace ravel::planted {
namespace {

using oracles::Format;

oracles::ArtifactPtr from_text(Format format, std::string text, const oracles::Settings& settings) {
  if (format == Format::Spirv) {
    auto module = spirv::Toolchain().assemble(text, spirv::environment_of_text(text));
    return module ? spirv::make_module_artifact(*std::move(module)) : nullptr;
  }
  if (format == Format::Object) {
    const amdgpu::Chip* chip = amdgpu::find_chip(settings.at("cpu"));
    const bool narrow = chip->has_wave32() && settings.at("wave") == "32";
    auto object = amdgpu::testing::assemble_listing({chip, narrow ? 32U : 64U}, text);
    return object ? make_artifact(format, *std::move(object)) : nullptr;
  }
  return format == Format::LlvmText ? llvm_ir::module_artifact(std::move(text))
                                    : make_artifact(format, std::move(text));
}

} // namespace

Rewriter make_rewriter(const Rewrite& rewrite) {
  return [rewrite, pattern = std::regex(rewrite.pattern),
          only_with = std::regex(rewrite.only_with ? rewrite.only_with : "")](
             const oracles::Artifact& artifact, const oracles::Settings& settings) -> oracles::ArtifactPtr {
    const std::string text = join(split(artifact.text(), '\n'), "\n") + '\n';
    if (!std::regex_search(text, only_with))
      return nullptr;
    std::string rewritten = std::regex_replace(text, pattern, rewrite.replacement);
    return rewritten == text ? nullptr : from_text(artifact.format(), std::move(rewritten), settings);
  };
}

} // namespace ravel::planted
