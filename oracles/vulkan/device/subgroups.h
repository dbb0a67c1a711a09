#pragma once

#include "oracles/vulkan/device/device.h"

#include <vulkan/vulkan_core.h>

namespace ravel::vulkan {

/// What a device offers for wave ops, with the structures that ask for it. It holds pointers into itself.
class Subgroups {
public:
  /// A device older than Vulkan 1.3 offers nothing, since it cannot promise full subgroups.
  /// Maximal reconvergence is left out if `validated` is set, since the validation layer may be too old to know it.
  Subgroups(VkPhysicalDevice physical, uint32_t api, bool validated);
  Subgroups(const Subgroups&) = delete;

  /// Fills in what this knows of the device, and adds the capabilities.
  void describe(DeviceInfo& info) const;
  /// Adds the features and the extension to a device's creation.
  void enable(VkDeviceCreateInfo& creation);
  /// Asks for full subgroups of the device's usual size, if the module has subgroup operations and its group consists
  /// of whole subgroups.
  void require_for(std::span<const uint32_t> module, VkPipelineShaderStageCreateInfo& stage) const;

private:
  /// VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, which is newer than some of the headers that Ravel builds
  /// with.
  struct Reconvergence {
    int32_t type = 1'000'434'000;
    const void* next = nullptr;
    VkBool32 enabled = VK_TRUE;
  };

  VkSubgroupFeatureFlags operations_ = 0;
  bool takes_size_ = false;
  bool has_waves_ = false;
  bool reconverges_ = false;
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size_{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO};
  VkPhysicalDeviceSubgroupSizeControlFeatures control_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  Reconvergence reconvergence_;
};

} // namespace ravel::vulkan
