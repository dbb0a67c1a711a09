#include "oracles/spirv/tools/shader_run.h"

#include "oracles/reproducing/launch_text.h"
#include "pipeline/buffers.h"

namespace ravel::spirv {

std::vector<oracles::SettingSpec> run_setting_specs() {
  const auto text = [](std::string name, std::string help) -> oracles::SettingSpec {
    return {.name = std::move(name),
            .help = std::move(help),
            .type = oracles::SettingSpec::Type::Text,
            .is_safe = oracles::any_value};
  };
  return {text("buffers", "for a file: what the bindings of set 0 hold, from 0 on, as in [1 2 3],zeros(4)"),
          text("groups", "for a file with buffers: how many workgroups run, as in 2 or 2x3x1")};
}

Result<std::optional<ShaderRun>> read_run(const oracles::Settings& settings) {
  const std::string& groups = settings.at("groups");
  if (settings.at("buffers").empty()) {
    if (!groups.empty())
      return error("groups= needs buffers=");
    return std::nullopt;
  }
  const auto launch = oracles::parse_launch(fmt::format("1/{}", groups.empty() ? "1" : groups));
  if (!launch)
    return error("groups={} is not as in 2 or 2x3x1, with at most {} in all", groups, ir::max_lanes);
  auto buffers = oracles::parse_buffers(settings.at("buffers"));
  if (!buffers)
    return error("buffers=: {}", buffers.error().message);
  if (std::ranges::any_of(*buffers, &oracles::Words::empty))
    return error("buffers=: a buffer has no words");
  return ShaderRun{launch->group_count, *std::move(buffers)};
}

oracles::Settings with_run(oracles::Settings settings, const ShaderRun& run) {
  const std::string launch = oracles::launch_text({.group_count = run.group_count});
  settings["groups"] = launch.substr(launch.find('/') + 1);
  settings["buffers"] = oracles::buffers_text(run.buffers);
  return settings;
}

ShaderRun run_of(const ir::Case& subject) {
  return run_of(subject, static_cast<uint32_t>(pipeline::trace_buffer_words(subject.launch)), 0);
}

ShaderRun run_of(const ir::Case& subject, uint32_t output_words, uint32_t filling) {
  return {subject.launch.group_count,
          {pipeline::input_buffer(subject), oracles::Words(output_words, filling)},
          subject.launch.wave_size};
}

} // namespace ravel::spirv
