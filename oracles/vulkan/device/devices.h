#pragma once

#include "oracles/oracle.h"
#include "oracles/vulkan/device/device.h"

namespace ravel::vulkan {

/// The text setting `device`, which `Devices::get` reads.
oracles::SettingSpec device_setting();

/// Opens the device that settings ask for, and keeps it until they ask for another. Only one is open at a time, since
/// two drivers may need different releases of one library.
class Devices {
public:
  explicit Devices(oracles::Tools tools) : tools_(std::move(tools)) {}

  /// `setting` names an optional target that is a driver, such as `swiftshader`, or else is part of a device's name.
  Result<Device*> get(const std::string& setting, bool validation = false);

private:
  oracles::Tools tools_;
  std::pair<std::string, bool> asked_for_;
  std::unique_ptr<Device> device_;
};

/// What the emitter and the device both take.
ir::Limits device_limits(const DeviceInfo& device);

} // namespace ravel::vulkan
