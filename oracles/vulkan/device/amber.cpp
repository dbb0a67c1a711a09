#include "oracles/vulkan/device/amber.h"

#include "oracles/spirv/tools/amber.h"
#include "oracles/spirv/tools/stages.h"
#include "support/replace.h"

#include <algorithm>

namespace ravel::vulkan {
namespace {

constexpr std::pair<spv::Capability, std::string_view> features[] = {
    {spv::Capability::Int64, "shaderInt64"},
    {spv::Capability::Int16, "shaderInt16"},
    {spv::Capability::Int8, "Float16Int8Features.shaderInt8"},
};

/// Amber ends a shader at the first `END`, even within a name.
Result<std::string> shader_text(std::string_view module) {
  auto text = spirv::disassemble(module);
  if (text && text->contains("END"))
    text = spirv::disassemble(module, false);
  RAVEL_TRY(text);
  return replace_all(*text, "END", "End");
}

} // namespace

oracles::OrOutcome<oracles::Reproducer> amber_script(const oracles::Artifact& artifact,
                                                     std::span<const oracles::Input> inputs) {
  RAVEL_LET(module, spirv::read_module(artifact));
  const std::string bytes = artifact.bytes();
  const auto shader = shader_text(bytes);
  if (!shader)
    return std::unexpected(oracles::internal(shader.error().message));

  std::string text = "#!amber\n"
                     "# Made by the fuzzer Ravel. Each EXPECT is one invocation's trace: the number of entries, then\n"
                     "# for each a tag (1 emit, 2 yield, 3 result), a low word and a high word.\n\n";
  for (const spirv::Instruction& instruction : module.globals())
    for (const auto& [capability, feature] : features)
      if (instruction.opcode == spv::Op::OpCapability && spv::Capability{instruction.operands[0]} == capability)
        text += fmt::format("DEVICE_FEATURE {}\n", feature);
  text += fmt::format("SHADER compute shader SPIRV-ASM TARGET_ENV {}\n{}END\n", spirv::universal_environment(bytes),
                      *shader);
  for (size_t n = 0; n < inputs.size(); ++n)
    text += spirv::amber_dispatch(inputs[n], n + 1);
  return oracles::Reproducer{"repro.amber", std::move(text),
                             fmt::format("amber -v {} repro.amber", spirv::amber_api(spirv::minor_version_of(bytes)))};
}

} // namespace ravel::vulkan
