#include "oracles/vulkan/device/subgroups.h"

#include "oracles/spirv/tools/subgroup_modules.h"

#include <spirv/unified1/spirv.h>

#include <algorithm>

namespace ravel::vulkan {
namespace {

constexpr const char* reconvergence_extension = "VK_KHR_shader_maximal_reconvergence";

constexpr std::pair<VkSubgroupFeatureFlagBits, SpvCapability> operations[] = {
    {VK_SUBGROUP_FEATURE_BASIC_BIT, SpvCapabilityGroupNonUniform},
    {VK_SUBGROUP_FEATURE_VOTE_BIT, SpvCapabilityGroupNonUniformVote},
    {VK_SUBGROUP_FEATURE_ARITHMETIC_BIT, SpvCapabilityGroupNonUniformArithmetic},
    {VK_SUBGROUP_FEATURE_BALLOT_BIT, SpvCapabilityGroupNonUniformBallot},
    {VK_SUBGROUP_FEATURE_SHUFFLE_BIT, SpvCapabilityGroupNonUniformShuffle},
    {VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT, SpvCapabilityGroupNonUniformShuffleRelative},
    {VK_SUBGROUP_FEATURE_CLUSTERED_BIT, SpvCapabilityGroupNonUniformClustered},
    {VK_SUBGROUP_FEATURE_QUAD_BIT, SpvCapabilityGroupNonUniformQuad}};
/// The bits of the subgroup operations up to shuffles, which are the ones that cases use.
constexpr VkSubgroupFeatureFlags used_operations = (VK_SUBGROUP_FEATURE_SHUFFLE_BIT << 1) - 1;

bool has_extension(VkPhysicalDevice physical, std::string_view name) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, extensions.data());
  return std::ranges::any_of(extensions,
                             [&](const VkExtensionProperties& extension) { return extension.extensionName == name; });
}

} // namespace

Subgroups::Subgroups(VkPhysicalDevice physical, uint32_t api, bool validated) {
  if (api < VK_API_VERSION_1_3)
    return;
  VkPhysicalDeviceSubgroupSizeControlProperties sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties usual{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, &sizes};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &usual};
  vkGetPhysicalDeviceProperties2(physical, &properties);
  operations_ = usual.supportedOperations;
  size_.requiredSubgroupSize = usual.subgroupSize;
  takes_size_ = (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  has_waves_ = (operations_ & used_operations) == used_operations &&
               (takes_size_ || sizes.minSubgroupSize == sizes.maxSubgroupSize) &&
               usual.subgroupSize >= ir::least_wave_size && usual.subgroupSize <= ir::max_wave_size;
  reconverges_ = has_waves_ && !validated && has_extension(physical, reconvergence_extension);
}

void Subgroups::describe(DeviceInfo& info) const {
  info.has_waves = has_waves_;
  info.reconverges = reconverges_;
  for (const auto& [operation, capability] : operations)
    if (has_waves_ && (operations_ & operation) != 0)
      info.capabilities.push_back(capability);
}

// Vulkan 1.3 demands both features of size control, and the extension for maximal reconvergence demands its one
// feature.
void Subgroups::enable(VkDeviceCreateInfo& creation) {
  if (!has_waves_)
    return;
  control_.subgroupSizeControl = control_.computeFullSubgroups = VK_TRUE;
  control_.pNext = const_cast<void*>(std::exchange(creation.pNext, &control_));
  if (!reconverges_)
    return;
  reconvergence_.next = std::exchange(creation.pNext, &reconvergence_);
  creation.enabledExtensionCount = 1;
  creation.ppEnabledExtensionNames = &reconvergence_extension;
}

void Subgroups::require_for(std::span<const uint32_t> module, VkPipelineShaderStageCreateInfo& stage) const {
  if (!has_waves_ || !spirv::fills_subgroups(module, size_.requiredSubgroupSize))
    return;
  stage.flags |= VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  stage.pNext = takes_size_ ? &size_ : nullptr;
}

} // namespace ravel::vulkan
