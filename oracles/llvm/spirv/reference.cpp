#include "oracles/llvm/spirv/reference.h"

#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/properties.h"
#include "oracles/llvm/toolchain/toolchain.h"
#include "oracles/reproducing/launch_text.h"
#include "oracles/spirv/tools/shader_run.h"
#include "oracles/spirv/tools/stages.h"
#include "pipeline/llvm/shader.h"
#include "support/replace.h"

namespace ravel::llvm_spirv {
namespace {

using oracles::Artifact;
using oracles::OrOutcome;
using oracles::Outcome;

oracles::ArtifactPtr as_kernel(const Artifact& shader, const ir::Launch& launch) {
  return llvm_ir::module_artifact(llvm_ir::shader_as_kernel(shader.bytes(), launch));
}

std::optional<ir::Dimensions> group_size(std::string_view shader) {
  constexpr std::string_view attribute = R"("hlsl.numthreads"=")";
  const size_t start = shader.find(attribute);
  if (start == std::string_view::npos)
    return std::nullopt;
  shader.remove_prefix(start + attribute.size());
  const auto launch = oracles::parse_launch(replace_all(shader.substr(0, shader.find('"')), ",", "x"));
  return launch ? std::optional(launch->group_size) : std::nullopt;
}

OrOutcome<oracles::Words> run(const Artifact& shader, const ir::Launch& launch, const spirv::ShaderRun& dispatch) {
  const oracles::ArtifactPtr kernel = as_kernel(shader, launch);
  if (const Outcome valid = llvm_ir::Toolchain().verify(*kernel); !valid.passed())
    return std::unexpected(
        oracles::undecided("the evaluator takes only the kind of shader that Ravel writes", valid.message));
  return llvm_ir::run_launch(*kernel, launch, dispatch.buffers[0], dispatch.buffers[1]);
}

} // namespace

Reference case_reference(const oracles::Input& input) {
  return {
      [&input](const Artifact& shader) {
        return llvm_ir::evaluate_launch(*as_kernel(shader, input.subject.launch), input);
      },
      [&input](const Artifact& module) { return spirv::evaluate_module(module, input); },
      [&input] {
        const spirv::ShaderRun dispatch = spirv::run_of(input.subject);
        return spirv::ExpectedRun{dispatch, {dispatch.buffers[0], pipeline::trace_buffer(input.reference.traces)}};
      },
  };
}

OrOutcome<Reference> file_reference(const oracles::Request& request) {
  const oracles::ArtifactPtr file = request.input.artifact();
  const auto dispatch = spirv::read_run(request.settings).value_or(std::nullopt);
  const auto size = group_size(request.input.bytes);
  if (!dispatch || dispatch->buffers.size() != 2 || !size)
    return std::unexpected(
        oracles::undecided("a shader needs the attribute hlsl.numthreads, and two buffers in buffers="));
  const ir::Launch launch{*size, dispatch->group_count};
  if (uint64_t{launch.lanes_per_group()} * launch.groups() > ir::max_lanes)
    return std::unexpected(oracles::undecided("the launch has too many lanes"));
  if (const Outcome valid = llvm_ir::Toolchain().verify(*file); !valid.passed())
    return std::unexpected(oracles::undecided("the file is not valid", valid.message));
  RAVEL_LET(breach, llvm_ir::find_breach(*file, std::array{llvm_ir::Property::Reducible}));
  if (breach)
    return std::unexpected(oracles::skipped("the backend takes no irreducible cycle"));
  const auto output = run(*file, launch, *dispatch);
  if (!output)
    return std::unexpected(
        oracles::undecided("the shader's own IR cannot be run on these buffers", output.error().message));

  const spirv::ExpectedRun expected{*dispatch, {dispatch->buffers[0], *output}};
  return Reference{
      [launch, expected](const Artifact& shader) {
        const auto words = run(shader, launch, expected.run);
        return words ? spirv::compare_buffer({0, 1}, expected.buffers[1], *words) : words.error();
      },
      [expected](const Artifact& artifact) {
        const auto module = spirv::read_module(artifact);
        return module ? spirv::judge_buffers(*module, expected.run, expected.buffers) : module.error();
      },
      [expected] { return spirv::ExpectedRun(expected); },
  };
}

} // namespace ravel::llvm_spirv
