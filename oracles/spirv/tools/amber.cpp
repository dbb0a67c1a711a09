#include "oracles/spirv/tools/amber.h"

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

} // namespace ravel::spirv
