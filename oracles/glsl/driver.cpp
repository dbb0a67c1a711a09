#include "oracles/glsl/driver.h"

#include "ir/parse.h"
#include "oracles/check.h"
#include "oracles/stages/source_choices.h"

#include <algorithm>

namespace ravel::oracles {
OracleInfo vulkan_oracle();
OracleInfo radv_oracle();
} // namespace ravel::oracles

namespace ravel::glsl {
namespace {

using namespace oracles;

Result<OracleInfo> info_of([[maybe_unused]] const std::string& name) {
#if RAVEL_HAS_VULKAN
  if (name == "vulkan")
    return vulkan_oracle();
#endif
#if RAVEL_HAS_RADV
  if (name == "radv")
    return radv_oracle();
#endif
  return error("that driver needs the oracle {}, which is not in this build; see 'ravel oracles'", name);
}

bool is_given(const Settings& settings, const std::string& key) {
  return settings.contains(key) && !settings.at(key).empty();
}

} // namespace

std::vector<SettingSpec> driver_settings() {
  const auto text = [](std::string name, std::string help, std::string tool = {}) -> SettingSpec {
    return {.name = std::move(name),
            .help = std::move(help),
            .type = SettingSpec::Type::Text,
            .is_safe = any_value,
            .chooses_tool = std::move(tool)};
  };
  return {text("device",
               "the Vulkan driver that runs the module: any, swiftshader, mesa-latest, or part of a device's name",
               "icd"),
          text("chip", "instead of a device, RADV compiles the module for this chip, and the emulator runs it"),
          text("wave", "with a chip, the lanes in a wave: 64 or 32")};
}

std::string Driver::chosen(const Settings& settings, const Tools& tools) {
  if (is_given(settings, "chip") || is_given(settings, "wave"))
    return "radv";
  return is_given(settings, "device") || !tools.path("icd").empty() ? "vulkan" : "";
}

Result<std::unique_ptr<Driver>> Driver::open(const std::string& name, const Tools& tools) {
  RAVEL_LET(info, info_of(name));
  RAVEL_LET(oracle, info.open(tools));
  return std::make_unique<Driver>(std::move(info), std::move(oracle));
}

Settings Driver::translated(const Settings& settings) const {
  Settings own;
  for (const char* key : {"device", "chip", "wave", "spirv", "buffers", "groups"})
    if (is_given(settings, key) && std::ranges::count(info_.settings, key, &SettingSpec::name) != 0)
      own[key] = settings.at(key);
  if (own.contains("device") && own["device"] == any_device)
    own.erase("device");
  return own;
}

Request Driver::translated(const Request& request) const {
  return {request.input, with_fallbacks(translated(request.settings), info_.settings), request.log};
}

Result<> Driver::choose(const Settings& settings) {
  if (info_.name == "radv" && is_given(settings, "device"))
    return error("chip= and wave= run RADV's code on the emulator, so they exclude device=");
  Settings own = translated(settings);
  own.erase("buffers");
  own.erase("groups");
  RAVEL_TRY(validate({info_.name, own}, info_.settings));
  own = with_fallbacks(std::move(own), info_.settings);
  RAVEL_TRY(offers_all(*oracle_, own));
  static const Input simplest = Input::from_file({.bytes = std::string(ir::simplest_case)}).value();
  return oracle_->admit({simplest, own});
}

ir::Limits Driver::narrowed(ir::Limits limits, const Settings& settings) const {
  const ir::Limits own = oracle_->limits(with_fallbacks(translated(settings), info_.settings));
  limits.features = limits.features.without(ir::all_features.without(own.features));
  limits.lanes = std::min(limits.lanes, own.lanes);
  limits.group_lanes = std::min(limits.group_lanes, own.group_lanes);
  for (size_t n = 0; n < limits.group_size.size(); ++n)
    limits.group_size[n] = std::min(limits.group_size[n], own.group_size[n]);
  limits.wave_size = own.wave_size;
  return limits;
}

Settings Driver::draw(Choices& choices, Settings given) const {
  if (const Settings drawn = oracle_->draw(choices, translated(given)); drawn.contains("spirv"))
    given["spirv"] = drawn.at("spirv");
  return given;
}

OrOutcome<void> Driver::end_plan(Plan& plan, const Request& request) {
  const auto own = std::make_shared<const Request>(translated(request));
  RAVEL_LET(whole, oracle_->plan(*own));
  const auto emission = std::ranges::find(whole.stages, "spirv", &Stage::name);
  plan.stages.insert(plan.stages.end(), std::next(emission), whole.stages.end());
  plan.execution = whole.execution;
  // The driver's steps refer to the request `own`, which this closure keeps alive.
  plan.execution.run = [own, run = whole.execution.run](const Artifact& last) { return run(last); };
  return {};
}

Result<> Driver::admit(const Request& module) { return oracle_->admit(translated(module)); }

Outcome Driver::check(const Request& module) { return oracles::check(*oracle_, translated(module)); }

OrOutcome<Reproducer> Driver::reproducer(const Request& module, const Circumstances& asked) {
  const Request own = translated(module);
  RAVEL_LET(plan, oracle_->plan(own));
  return plan.reproducer(asked);
}

} // namespace ravel::glsl
