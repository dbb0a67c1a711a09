#include "oracles/vulkan/device/connection.h"

#include <algorithm>

namespace ravel::vulkan {
namespace {

using spirv::Resource;
using spv::Capability;
using Features = vk::PhysicalDeviceFeatures;
using Features11 = vk::PhysicalDeviceVulkan11Features;
using Features12 = vk::PhysicalDeviceVulkan12Features;

/// A feature of a device. One that brings no capability has `Shader` as its capability.
template <class Structure>
struct Feature {
  vk::Bool32 Structure::* member;
  Capability capability = Capability::Shader;
};

constexpr Feature<Features> features10[] = {
    {&Features::shaderInt64, Capability::Int64},
    {&Features::shaderInt16, Capability::Int16},
    {&Features::shaderFloat64, Capability::Float64},
    {&Features::shaderUniformBufferArrayDynamicIndexing, Capability::UniformBufferArrayDynamicIndexing},
    {&Features::shaderStorageBufferArrayDynamicIndexing, Capability::StorageBufferArrayDynamicIndexing}};
constexpr Feature<Features11> features11[] = {
    {&Features11::storageBuffer16BitAccess, Capability::StorageBuffer16BitAccess},
    {&Features11::uniformAndStorageBuffer16BitAccess, Capability::UniformAndStorageBuffer16BitAccess},
    {&Features11::storagePushConstant16, Capability::StoragePushConstant16},
    {&Features11::variablePointersStorageBuffer, Capability::VariablePointersStorageBuffer},
    {&Features11::variablePointers, Capability::VariablePointers}};
constexpr Feature<Features12> features12[] = {
    {&Features12::shaderInt8, Capability::Int8},
    {&Features12::shaderFloat16, Capability::Float16},
    {&Features12::storageBuffer8BitAccess, Capability::StorageBuffer8BitAccess},
    {&Features12::uniformAndStorageBuffer8BitAccess, Capability::UniformAndStorageBuffer8BitAccess},
    {&Features12::storagePushConstant8, Capability::StoragePushConstant8},
    {&Features12::shaderBufferInt64Atomics, Capability::Int64Atomics},
    {&Features12::runtimeDescriptorArray, Capability::RuntimeDescriptorArray},
    {&Features12::runtimeDescriptorArray, Capability::ShaderNonUniform},
    {&Features12::shaderUniformBufferArrayNonUniformIndexing, Capability::UniformBufferArrayNonUniformIndexing},
    {&Features12::shaderStorageBufferArrayNonUniformIndexing, Capability::StorageBufferArrayNonUniformIndexing},
    {&Features12::vulkanMemoryModel, Capability::VulkanMemoryModel},
    {&Features12::vulkanMemoryModelDeviceScope, Capability::VulkanMemoryModelDeviceScope},
    {&Features12::shaderSharedInt64Atomics},
    {&Features12::scalarBlockLayout},
    {&Features12::uniformBufferStandardLayout},
    {&Features12::shaderSubgroupExtendedTypes},
    {&Features12::subgroupBroadcastDynamicId}};

template <class Structure, size_t count>
Structure enabled(const Structure& offered, const Feature<Structure> (&wanted)[count], DeviceInfo& info) {
  Structure chosen;
  for (const auto& [member, capability] : wanted) {
    chosen.*member = offered.*member;
    if (chosen.*member != 0 && capability != Capability::Shader)
      info.capabilities.push_back(std::to_underlying(capability));
  }
  return chosen;
}

vk::DescriptorType type_of(const Resource& resource) {
  return resource.use == Resource::Use::UniformBuffer ? vk::DescriptorType::eUniformBuffer
                                                      : vk::DescriptorType::eStorageBuffer;
}

/// The size of the shader's push constants, or 0 if it has none.
uint32_t push_bytes(const spirv::Interface& interface) {
  const Resource* const push = interface.find(spirv::push_constants);
  return push == nullptr ? 0 : static_cast<uint32_t>((push->fixed_bytes + 3) / 4 * 4);
}

} // namespace

uint32_t api_of(vk::PhysicalDevice physical) {
  return std::min({physical.getProperties().apiVersion, vk::enumerateInstanceVersion(), newest_api});
}

std::optional<uint32_t> compute_family(vk::PhysicalDevice physical) {
  const auto families = physical.getQueueFamilyProperties();
  for (uint32_t n = 0; n < families.size(); ++n)
    if (families[n].queueFlags & vk::QueueFlagBits::eCompute)
      return n;
  return std::nullopt;
}

Connection::Connection(vk::PhysicalDevice physical, DeviceInfo& info, bool validated)
    : memory_(physical.getMemoryProperties()), subgroups_(physical, api_of(physical), validated) {
  info.capabilities = {std::to_underlying(Capability::Shader), std::to_underlying(Capability::Matrix)};
  const Features oldest = enabled(physical.getFeatures(), features10, info);
  const uint32_t family = *compute_family(physical);
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue({}, family, 1, &priority);
  vk::DeviceCreateInfo creation({}, queue, {}, {}, &oldest);
  Features11 newer;
  Features12 newest;
  if (api_of(physical) >= VK_API_VERSION_1_2) {
    const auto chain = physical.getFeatures2<vk::PhysicalDeviceFeatures2, Features11, Features12>();
    newer = enabled(chain.get<Features11>(), features11, info);
    newest = enabled(chain.get<Features12>(), features12, info);
    creation.setPNext(&newer.setPNext(&newest));
  }
  // Vulkan 1.3 demands this feature, which lets a group's size be a specialization constant.
  vk::PhysicalDeviceMaintenance4Features sizes_by_id(VK_TRUE);
  if (api_of(physical) >= VK_API_VERSION_1_3)
    newest.setPNext(&sizes_by_id);
  subgroups_.describe(info);
  subgroups_.enable(creation);
  device_ = physical.createDeviceUnique(creation);
  queue_ = device_->getQueue(family, 0);
  commands_ = device_->createCommandPoolUnique({{}, family});
}

Pipeline Connection::compile(std::span<const uint32_t> module, const spirv::Interface& interface) {
  constexpr auto compute = vk::ShaderStageFlagBits::eCompute;
  std::vector<std::vector<vk::DescriptorSetLayoutBinding>> sets;
  std::vector<vk::DescriptorPoolSize> pool_sizes;
  for (const Resource& resource : interface.resources) {
    if (!resource.is_buffer())
      continue;
    const auto [set, binding, element] = resource.binding;
    sets.resize(set + 1);
    if (element == 0)
      sets[set].emplace_back(binding, type_of(resource), 0, compute);
    ++sets[set].back().descriptorCount;
    pool_sizes.emplace_back(type_of(resource), 1);
  }

  Pipeline made;
  std::vector<vk::DescriptorSetLayout> layouts;
  layouts.reserve(sets.size());
  for (const auto& bindings : sets)
    layouts.push_back(*made.set_layouts.emplace_back(device_->createDescriptorSetLayoutUnique({{}, bindings})));
  const vk::PushConstantRange push(compute, 0, push_bytes(interface));
  made.layout = device_->createPipelineLayoutUnique(
      vk::PipelineLayoutCreateInfo({}, layouts, push).setPushConstantRangeCount(push.size != 0 ? 1 : 0));
  if (!layouts.empty()) {
    made.pool = device_->createDescriptorPoolUnique({{}, static_cast<uint32_t>(layouts.size()), pool_sizes});
    made.sets = device_->allocateDescriptorSets({*made.pool, layouts});
  }

  const auto shader = device_->createShaderModuleUnique({{}, module.size_bytes(), module.data()});
  vk::PipelineShaderStageCreateInfo stage({}, compute, *shader, interface.entry_point.c_str());
  subgroups_.require_for(module, stage);
  made.compiled = device_->createComputePipelineUnique({}, {{}, stage, *made.layout}).value;
  return made;
}

Contents Connection::dispatch(const Pipeline& pipeline, const spirv::Interface& interface,
                              const spirv::ShaderRun& run) {
  std::vector<Buffer> buffers(run.buffers.size());
  for (size_t n = 0; n < buffers.size(); ++n)
    if (const Resource* const resource = interface.find(run.binding(n)); resource != nullptr && resource->is_buffer())
      buffers[n] = bind(pipeline.sets[resource->binding.set], *resource, run.buffers[n]);

  const auto lists = device_->allocateCommandBuffersUnique({*commands_, vk::CommandBufferLevel::ePrimary, 1});
  const vk::CommandBuffer commands = *lists.front();
  commands.begin({vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, *pipeline.compiled);
  if (!pipeline.sets.empty())
    commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *pipeline.layout, 0, pipeline.sets, {});
  if (const auto position = run.position(spirv::push_constants); position && push_bytes(interface) != 0) {
    std::vector<uint32_t> words = run.buffers[*position];
    words.resize(push_bytes(interface) / 4);
    commands.pushConstants<uint32_t>(*pipeline.layout, vk::ShaderStageFlagBits::eCompute, 0, words);
  }
  commands.dispatch(run.group_count[0], run.group_count[1], run.group_count[2]);
  commands.pipelineBarrier(vk::PipelineStageFlagBits::eComputeShader, vk::PipelineStageFlagBits::eHost, {},
                           vk::MemoryBarrier(vk::AccessFlagBits::eShaderWrite, vk::AccessFlagBits::eHostRead), {}, {});
  commands.end();
  queue_.submit(vk::SubmitInfo().setCommandBuffers(commands));
  queue_.waitIdle();

  Contents contents;
  for (size_t n = 0; n < buffers.size(); ++n) {
    const std::span<const uint32_t> words =
        buffers[n].buffer ? std::span<const uint32_t>(buffers[n].words) : std::span(run.buffers[n]);
    contents.emplace_back(words.begin(), words.end());
  }
  return contents;
}

/// Vulkan guarantees coherent host memory for every buffer. Cached memory is much quicker to read back.
uint32_t Connection::memory_type(uint32_t allowed) const {
  using enum vk::MemoryPropertyFlagBits;
  for (const auto wanted : {eHostVisible | eHostCoherent | eHostCached, eHostVisible | eHostCoherent})
    for (uint32_t n = 0; n < memory_.memoryTypeCount; ++n)
      if (((allowed >> n) & 1) != 0 && (memory_.memoryTypes[n].propertyFlags & wanted) == wanted)
        return n;
  throw vk::OutOfDeviceMemoryError("no memory is visible to the host");
}

Connection::Buffer Connection::bind(vk::DescriptorSet set, const Resource& resource, std::span<const uint32_t> words) {
  using enum vk::BufferUsageFlagBits;
  Buffer made;
  made.buffer = device_->createBufferUnique(
      {{}, words.size_bytes(), resource.use == Resource::Use::UniformBuffer ? eUniformBuffer : eStorageBuffer});
  const vk::MemoryRequirements needs = device_->getBufferMemoryRequirements(*made.buffer);
  made.memory = device_->allocateMemoryUnique({needs.size, memory_type(needs.memoryTypeBits)});
  device_->bindBufferMemory(*made.buffer, *made.memory, 0);
  made.words = {static_cast<uint32_t*>(device_->mapMemory(*made.memory, 0, VK_WHOLE_SIZE)), words.size()};
  std::ranges::copy(words, made.words.begin());
  const vk::DescriptorBufferInfo whole(*made.buffer, 0, VK_WHOLE_SIZE);
  device_->updateDescriptorSets(
      vk::WriteDescriptorSet(set, resource.binding.binding, resource.binding.element, type_of(resource), {}, whole),
      {});
  return made;
}

} // namespace ravel::vulkan
