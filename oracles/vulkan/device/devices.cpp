#include "oracles/vulkan/device/devices.h"

#include "oracles/spirv/tools/stages.h"
#include "pipeline/buffers.h"
#include "support/files.h"

#include <algorithm>

namespace ravel::vulkan {

oracles::SettingSpec device_setting() {
  return {.name = "device",
          .help = "swiftshader or mesa-latest, from scripts/get, or part of a device's name",
          .type = oracles::SettingSpec::Type::Text,
          .is_safe = oracles::any_value,
          .chooses_tool = "icd"};
}

Result<Device*> Devices::get(const std::string& setting, bool validation) {
  if (device_ && asked_for_ == std::pair{setting, validation})
    return device_.get();
  device_.reset();
  asked_for_ = {setting, validation};

  // These two values name a driver, so the user's own driver takes their place. A finding on one driver can then be
  // replayed on any other.
  const bool names_driver = setting == "swiftshader" || setting == "mesa-latest";
  DeviceChoice choice{tools_.path("icd"), setting, validation};
  if (const Path manifest = Path(tools_.optional_targets) / setting / "icd.json";
      names_driver && choice.icd.empty() && !tools_.optional_targets.empty() && is_file(manifest))
    choice.icd = manifest.string();
  if (names_driver && !choice.icd.empty())
    choice.name.clear();
  if (!choice.icd.empty() && !is_file(choice.icd))
    return error("--icd {}: there is no such file", choice.icd);
  auto opened = Device::open(choice);
  if (!opened && choice.icd.empty() && names_driver)
    return error("the driver {0} is missing; run scripts/get {0}", setting);
  RAVEL_TRY(opened);
  device_ = *std::move(opened);
  return device_.get();
}

ir::Limits device_limits(const DeviceInfo& device) {
  ir::Limits limits = spirv::emit_limits;
  for (const auto& [feature, capability] : spirv::feature_capabilities)
    if (std::ranges::count(device.capabilities, static_cast<uint32_t>(capability)) == 0)
      limits.features = limits.features.without({feature});
  limits.wave_size = device.subgroup_size;
  if (!device.has_waves)
    limits.features = limits.features.without(spirv::subgroup_features);
  if (!device.reconverges)
    limits.features = limits.features.without({ir::Feature::Reconvergence});
  limits.lanes = static_cast<uint32_t>(
      std::min<size_t>(limits.lanes, device.buffer_bytes / (pipeline::trace_slice_words * sizeof(uint32_t))));
  limits.group_lanes = std::min(limits.group_lanes, device.group_lanes);
  for (size_t n = 0; n < 3; ++n)
    limits.group_size[n] = std::min(limits.group_size[n], device.group_size[n]);
  return limits;
}

} // namespace ravel::vulkan
