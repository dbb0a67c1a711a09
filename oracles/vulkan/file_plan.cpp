#include "oracles/vulkan/file_plan.h"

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
  /// Empty for a binary file.
  std::string text;
  std::vector<AmberScript::Run> runs;
};

Result<Shader> read_shader(const oracles::Request& request, const spirv::Toolchain& toolchain) {
  const oracles::Input& file = request.input;
  RAVEL_LET(run, spirv::read_run(request.settings));
  if (file.format != Format::Amber) {
    if (!run)
      return error("{}: vulkan runs a module only with the setting buffers=", file.name);
    RAVEL_LET(module, spirv::module_of_file(file, toolchain));
    return Shader{
        std::move(module), file.format == Format::SpirvText ? without_comments(file.bytes, file.format) : "", {{*run}}};
  }
  if (run)
    return error("{}: a script has its own buffers, so leave out buffers=", file.name);
  RAVEL_LET(script, read_amber(file.bytes, file.name));
  RAVEL_LET(module, toolchain.assemble(script.shader, script.environment, file.name));
  return Shader{std::move(module), std::string(trim(script.shader)) + '\n', std::move(script.runs)};
}

/// The device layer knows one entry point and one layout.
Result<> check_interface(const Shader& shader, const spirv::Toolchain& toolchain) {
  const Outcome valid = spirv::validate_output(*spirv::make_module_artifact(shader.module), toolchain,
                                               spirv::vulkan_environment(shader.module));
  if (!valid.passed())
    return error("a driver takes only valid modules: {}", valid.message);
  const std::string text = spirv::disassemble(shader.module, false).value_or("");
  const std::string entry = first_line(text.substr(std::min(text.find("OpEntryPoint"), text.size())));
  if (!entry.starts_with("OpEntryPoint GLCompute") || !entry.contains("\"main\"") || text.contains("PushConstant") ||
      (text.contains("OpTypePointer Uniform") && !text.contains("BufferBlock")) ||
      std::ranges::any_of(shader.runs, [](const AmberScript::Run& run) { return run.dispatch.buffers.size() != 2; }))
    return error(
        "vulkan runs only a compute shader called main, with two storage buffers at bindings 0 and 1 of set 0");
  return {};
}

OrOutcome<std::vector<spirv::ExpectedRun>> evaluate(const Shader& shader, const DeviceInfo& device) {
  RAVEL_LET(module, spirv::read_module(*spirv::make_module_artifact(shader.module)));
  std::vector<spirv::ExpectedRun> runs;
  const bool is_full = device.has_waves && spirv::fills_subgroups(module.words(), device.subgroup_size);
  for (auto [dispatch, expectations] : shader.runs) {
    dispatch.subgroup_size = is_full ? device.subgroup_size : 0;
    RAVEL_LET(run, spirv::expected_run(module, dispatch));
    const auto& buffers = run.buffers;
    for (const AmberScript::Expectation& expected : expectations)
      if (!std::ranges::equal(expected.words,
                              std::span(buffers[expected.binding]).subspan(expected.first_word, expected.words.size())))
        return std::unexpected(oracles::undecided("the script expects what its shader does not compute",
                                                  fmt::format("see line {}", expected.line)));
    runs.push_back(std::move(run));
  }
  return runs;
}

/// A wrong second buffer is a failure whatever the first holds.
Outcome execute_file(Device& device, const oracles::Artifact& module, std::span<const spirv::ExpectedRun> runs) {
  Outcome outcome = execute(device, module, runs);
  if (outcome.passed() &&
      std::ranges::any_of(runs, [](const spirv::ExpectedRun& run) { return run.buffers[0] != run.run.buffers[0]; }))
    return oracles::undecided("the shader writes to binding 0, which Ravel does not read back");
  return outcome;
}

} // namespace

Result<> admit_file(const oracles::Request& request, const spirv::Toolchain& toolchain) {
  RAVEL_LET(shader, read_shader(request, toolchain));
  if (const auto fits = check_interface(shader, toolchain); !fits)
    return error("{}: {}", request.input.name, fits.error().message);
  return {};
}

OrOutcome<oracles::Plan> file_plan(const oracles::Request& request, const spirv::Toolchain& toolchain, Device& device) {
  const auto shader = read_shader(request, toolchain);
  if (const auto fits = shader ? check_interface(*shader, toolchain) : std::unexpected(shader.error()); !fits)
    return std::unexpected(oracles::undecided(fits.error().message));
  RAVEL_LET(runs, evaluate(*shader, device.info()));
  return oracles::Plan{
      .stages = {{.name = "spirv",
                  .transform = [module = shader->module](const oracles::ArtifactPtr&)
                      -> OrOutcome<oracles::ArtifactPtr> { return spirv::make_module_artifact(module); }}},
      .execution = {"driver", oracles::Owner::Target,
                    [&device, runs](const oracles::Artifact& module) { return execute_file(device, module, runs); }},
      .reproducer =
          [&device, runs, shader](const oracles::Circumstances& asked) {
            return amber_reproducer(*spirv::make_module_artifact(shader->module), shader->text, runs, device.info(),
                                    asked.failure);
          },
      .leaner = [&request](uint32_t /*lane*/) { return spirv::tidier(request); },
  };
}

} // namespace ravel::vulkan
