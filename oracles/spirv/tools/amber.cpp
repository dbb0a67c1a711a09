#include "oracles/spirv/tools/amber.h"

#include "oracles/stages/comments.h"
#include "pipeline/buffers.h"
#include "pipeline/spirv/emitter/emit.h"

namespace ravel::spirv {
namespace {

std::string numbers(std::span<const uint32_t> words) {
  std::string text;
  for (const uint32_t word : words)
    text += fmt::format(" {}", word);
  return text;
}

} // namespace

std::string amber_dispatch(const oracles::Input& input, size_t number) {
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
                  input_binding, trace_binding, numbers(launch.group_count));
  for (size_t lane = 0; lane < input.reference.traces.size(); ++lane)
    text += fmt::format("EXPECT trace{} IDX {} EQ{}\n", number, lane * pipeline::trace_slice_words * sizeof(uint32_t),
                        numbers(pipeline::trace_words(input.reference.traces[lane])));
  return text;
}

std::string_view amber_api(uint32_t minor_version) {
  constexpr std::string_view versions[] = {"1.0", "1.1", "1.1", "1.1", "1.2", "1.2", "1.3"};
  return versions[minor_version];
}

std::string amber_comments(const oracles::Input& input, uint32_t minor_version, bool has_int64) {
  const std::string head = fmt::format("#!amber\n{}SHADER compute shader SPIRV-ASM TARGET_ENV spv1.{}",
                                       has_int64 ? "DEVICE_FEATURE shaderInt64\n" : "", minor_version);
  return oracles::in_comments(head, "head") + oracles::in_comments("END" + amber_dispatch(input, 1), "tail");
}

std::string amber_command(std::string_view reproducer, const std::string& disassembler, std::string_view module,
                          uint32_t minor_version) {
  return fmt::format("{{ {}; {} --raw-id {}; {}; }} >repro.amber && amber -v {} repro.amber",
                     oracles::from_comments(reproducer, "head"), shell_quote(disassembler), module,
                     oracles::from_comments(reproducer, "tail"), amber_api(minor_version));
}

} // namespace ravel::spirv
