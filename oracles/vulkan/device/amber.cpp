#include "oracles/vulkan/device/amber.h"

#include "oracles/spirv/tools/stages.h"
#include "pipeline/buffers.h"
#include "support/replace.h"

#include <algorithm>

namespace ravel::vulkan {
namespace {

constexpr std::pair<spv::Capability, std::string_view> features[] = {
    {spv::Capability::Int64, "shaderInt64"},
    {spv::Capability::Int16, "shaderInt16"},
    {spv::Capability::Int8, "Float16Int8Features.shaderInt8"},
};

std::string numbers(std::span<const uint32_t> words) {
  std::string text;
  for (const uint32_t word : words)
    text += fmt::format(" {}", word);
  return text;
}

/// Amber ends a shader at the first `END`, even within a name.
Result<std::string> shader_text(std::string_view module) {
  auto text = spirv::disassemble(module);
  if (text && text->contains("END"))
    text = spirv::disassemble(module, false);
  RAVEL_TRY(text);
  return replace_all(*text, "END", "End");
}

std::string dispatch_text(const oracles::Input& input, size_t number) {
  const ir::Launch& launch = input.subject.launch;
  std::string text =
      fmt::format(R"(
BUFFER input{0} DATA_TYPE uint32 DATA{1} END
BUFFER trace{0} DATA_TYPE uint32 SIZE {2} FILL 0

PIPELINE compute pipeline{0}
  ATTACH shader
  BIND BUFFER input{0} AS storage DESCRIPTOR_SET 0 BINDING {3}
  BIND BUFFER trace{0} AS storage DESCRIPTOR_SET 0 BINDING {4}
END

RUN pipeline{0}{5}

)",
                  number, numbers(pipeline::input_buffer(input.subject.inputs)), pipeline::trace_buffer_words(launch),
                  spirv::input_binding, spirv::trace_binding, numbers(launch.group_count));
  for (size_t lane = 0; lane < input.reference.traces.size(); ++lane)
    text += fmt::format("EXPECT trace{} IDX {} EQ{}\n", number, lane * pipeline::trace_slice_words * sizeof(uint32_t),
                        numbers(pipeline::trace_words(input.reference.traces[lane])));
  return text;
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
  // Before Vulkan 1.2, SPIR-V 1.4 needs extensions.
  const std::string environment = spirv::vulkan_environment(bytes);
  const std::string api = environment.ends_with("spv1.4") ? "1.2" : environment.substr(6);
  text += fmt::format("SHADER compute shader SPIRV-ASM TARGET_ENV {}\n{}END\n", spirv::universal_environment(bytes),
                      *shader);
  for (size_t n = 0; n < inputs.size(); ++n)
    text += dispatch_text(inputs[n], n + 1);
  return oracles::Reproducer{"repro.amber", std::move(text), fmt::format("amber -v {} repro.amber", api)};
}

} // namespace ravel::vulkan
