#include "oracles/spirv/tools/artifact.h"

#include "pipeline/spirv/validator/environment.h"

namespace ravel::spirv {
namespace {

class ModuleArtifact final : public oracles::Artifact {
public:
  explicit ModuleArtifact(std::string bytes) : bytes_(std::move(bytes)) {}
  oracles::Format format() const override { return oracles::Format::Spirv; }
  std::string bytes() const override { return bytes_; }
  std::string text() const override {
    auto text = disassemble(bytes_);
    return text ? *std::move(text) : fmt::format("; This module has no disassembly: {}\n", text.error().message);
  }

private:
  std::string bytes_;
};

} // namespace

oracles::ArtifactPtr make_module_artifact(std::string bytes) {
  return std::make_unique<ModuleArtifact>(std::move(bytes));
}

oracles::ArtifactPtr make_module_artifact(std::span<const uint32_t> words) {
  return make_module_artifact(bytes_of(words));
}

oracles::OrOutcome<Module> read_module(const oracles::Artifact& artifact) {
  auto module = Module::read(artifact.bytes());
  if (!module)
    return std::unexpected(oracles::fail(oracles::Kind::InvalidOutput, module.error().message));
  return *std::move(module);
}

Result<std::string> module_of_file(const oracles::Input& input, const Toolchain& toolchain) {
  RAVEL_LET(bytes, input.format == oracles::Format::SpirvText
                       ? toolchain.assemble(input.bytes, environment_of_text(input.bytes), input.name)
                       : Result<std::string>(input.bytes));
  const auto module = Module::read(bytes);
  if (!module)
    return error("{}: {}", input.name, module.error().message);
  return bytes_of(module->words());
}

} // namespace ravel::spirv
