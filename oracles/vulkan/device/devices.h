#pragma once

#include "oracles/oracle.h"
#include "oracles/vulkan/device/device.h"

#include <map>

namespace ravel::vulkan {

/// The text setting `device`, which `Devices::get` reads.
oracles::SettingSpec device_setting();

/// Opens devices as settings ask for them, and keeps them open.
class Devices {
public:
  explicit Devices(oracles::Tools tools) : tools_(std::move(tools)) {}

  /// `setting` names an optional target that is a driver, such as `swiftshader`, or else is part of a device's name.
  Result<Device*> get(const std::string& setting, bool validation = false);

private:
  oracles::Tools tools_;
  std::map<std::pair<std::string, bool>, std::unique_ptr<Device>> open_;
};

/// What the emitter and the device both take.
ir::Limits device_limits(const DeviceInfo& device);

} // namespace ravel::vulkan
