#include "oracles/vulkan/file_plan.h"

#include "oracles/activity.h"
#include "oracles/reproducing/script.h"
#include "oracles/spirv/tools/leaner.h"
#include "oracles/spirv/tools/subgroup_modules.h"
#include "oracles/vulkan/amber.h"
#include "oracles/vulkan/device/execute.h"
#include "oracles/vulkan/read_amber.h"
#include "support/text.h"

namespace ravel::vulkan {
namespace {

using oracles::Format;
using oracles::OrOutcome;
using oracles::Outcome;

struct Shader {
  std::string module;
  /// The module's text. It is empty for a binary file.
  std::string text;
  /// An AmberScript has its own runs. A module has instead what the user's settings give.
  std::vector<AmberScript::Run> runs;
  spirv::Given given;
};

Result<Shader> read_shader(const oracles::Request& request, const spirv::Toolchain& toolchain) {
  const oracles::Input& file = request.input;
  RAVEL_LET(given, spirv::read_given(request.settings));
  if (file.format != Format::Amber) {
    RAVEL_LET(module, spirv::module_of_file(file, toolchain));
    return Shader{std::move(module),
                  file.format == Format::SpirvText ? without_comments(file.bytes, file.format) : "",
                  {},
                  std::move(given)};
  }
  if (!given.buffers.empty() || given.group_count)
    return error("{}: a script has its own buffers, so leave out buffers= and groups=", file.name);
  RAVEL_LET(script, read_amber(file.bytes, file.name));
  RAVEL_LET(module, toolchain.assemble(script.shader, script.environment, file.name));
  return Shader{std::move(module), std::string(trim(script.shader)) + '\n', std::move(script.runs)};
}

Result<Shader> read_valid_shader(const oracles::Request& request, const spirv::Toolchain& toolchain) {
  RAVEL_LET(shader, read_shader(request, toolchain));
  const Outcome valid = spirv::validate_output(*spirv::make_module_artifact(shader.module), toolchain,
                                               spirv::vulkan_environment(shader.module));
  if (!valid.passed())
    return error("{}: a driver takes only valid modules: {}", request.input.name, valid.message);
  return std::move(shader);
}

OrOutcome<void> check_expectations(const AmberScript::Run& run, const spirv::Sample& sample) {
  for (const AmberScript::Expectation& expected : run.expectations) {
    const std::vector<uint32_t> words = spirv::words_in(sample.expected, run.dispatch.binding(expected.buffer));
    for (size_t n = 0; n < expected.words.size(); ++n)
      if (std::abs(int64_t{expected.words[n]} - words[expected.first_word + n]) > expected.tolerance)
        return std::unexpected(oracles::undecided("the script expects what its shader does not compute",
                                                  fmt::format("see line {}", expected.line)));
  }
  return {};
}

OrOutcome<spirv::Samples> find_samples(const Shader& shader, const DeviceInfo& device) {
  const oracles::Activity own_work(oracles::Owner::Ravel, "inputs");
  RAVEL_LET(module, spirv::read_module(*spirv::make_module_artifact(shader.module)));
  const spirv::Subgrouping subgrouping{true, std::clamp(device.subgroup_size, 1U, ir::max_wave_size),
                                       device.has_waves &&
                                           spirv::fills_subgroups(module.words(), device.subgroup_size)};
  if (const auto interface = spirv::interface_of(module); interface)
    RAVEL_TRY(spirv::check_dispatchable(*interface));
  if (shader.runs.empty())
    return spirv::Samples::find(module, shader.given, subgrouping);
  std::optional<spirv::Samples> all;
  for (const AmberScript::Run& run : shader.runs) {
    spirv::Samples one = spirv::Samples::find(module, spirv::Given::of(run.dispatch), subgrouping);
    if (one.all().empty())
      return one;
    if (!one.is_given())
      return std::unexpected(oracles::undecided("the shader has a buffer that the script does not bind"));
    RAVEL_TRY(check_expectations(run, one.all().front()));
    if (all)
      all->append(std::move(one));
    else
      all = std::move(one);
  }
  return *std::move(all);
}

/// A failure that names no sample, such as a crash, may have come in any dispatch.
std::vector<spirv::ExpectedRun> runs_to_show(const spirv::Samples& samples, const Outcome& failure) {
  if (const spirv::Sample* const sample = samples.named_in(failure); sample != nullptr || samples.all().empty())
    return {spirv::expected_run(samples, sample, failure)};
  std::vector<spirv::ExpectedRun> runs;
  for (const spirv::Sample& sample : samples.all())
    runs.push_back(spirv::expected_run(samples, &sample, failure));
  return runs;
}

} // namespace

Result<> admit_file(const oracles::Request& request, const spirv::Toolchain& toolchain) {
  RAVEL_TRY(read_valid_shader(request, toolchain));
  return {};
}

OrOutcome<oracles::Plan> file_plan(const oracles::Request& request, const spirv::Toolchain& toolchain, Device& device) {
  const auto shader = read_valid_shader(request, toolchain);
  if (!shader)
    return std::unexpected(oracles::undecided(shader.error().message));
  RAVEL_LET(found, find_samples(*shader, device.info()));
  const auto samples = std::make_shared<const spirv::Samples>(std::move(found));
  return oracles::Plan{
      .stages = {{.name = "spirv",
                  .transform = [module = shader->module](const oracles::ArtifactPtr&)
                      -> OrOutcome<oracles::ArtifactPtr> { return spirv::make_module_artifact(module); }}},
      .execution = {"driver", oracles::Owner::Target,
                    [&device, samples](const oracles::Artifact& module) { return execute(device, module, *samples); }},
      .reproducer =
          [&device, samples, shader](const oracles::Circumstances& asked) {
            return amber_reproducer(*spirv::make_module_artifact(shader->module), shader->text,
                                    runs_to_show(*samples, asked.failure), device.info(), asked.failure);
          },
      .leaner = [&request](uint32_t /*lane*/) { return spirv::tidier(request); },
  };
}

} // namespace ravel::vulkan
