#pragma once

#include "oracles/vulkan/device/subgroups.h"

#include <vulkan/vulkan.hpp>

// The functions here report errors by throwing Vulkan's exceptions.

namespace ravel::vulkan {

constexpr uint32_t newest_api = VK_API_VERSION_1_3;

uint32_t api_of(vk::PhysicalDevice physical);
std::optional<uint32_t> compute_family(vk::PhysicalDevice physical);

/// A compiled shader, with a descriptor set for each number up to its highest.
struct Pipeline {
  std::vector<vk::UniqueDescriptorSetLayout> set_layouts;
  vk::UniquePipelineLayout layout;
  vk::UniqueDescriptorPool pool;
  std::vector<vk::DescriptorSet> sets;
  vk::UniquePipeline compiled;
};

/// A logical device, and what every run on it shares.
class Connection {
public:
  /// Enables the features for shaders that the device has and the evaluator follows, and adds their capabilities.
  Connection(vk::PhysicalDevice physical, DeviceInfo& info, bool validated);

  Pipeline compile(std::span<const uint32_t> module, const spirv::Interface& interface);
  /// A buffer that the shader does not have comes back as it was.
  Contents dispatch(const Pipeline& pipeline, const spirv::Interface& interface, const spirv::ShaderRun& run);

private:
  /// A buffer, whose memory stays mapped.
  struct Buffer {
    vk::UniqueDeviceMemory memory;
    vk::UniqueBuffer buffer;
    std::span<uint32_t> words;
  };

  uint32_t memory_type(uint32_t allowed) const;
  Buffer bind(vk::DescriptorSet set, const spirv::Resource& resource, std::span<const uint32_t> words);

  vk::PhysicalDeviceMemoryProperties memory_;
  Subgroups subgroups_;
  vk::UniqueDevice device_;
  vk::Queue queue_;
  vk::UniqueCommandPool commands_;
};

} // namespace ravel::vulkan
