#include "oracles/vulkan/device/device.h"

#include "oracles/vulkan/device/choose.h"
#include "oracles/vulkan/device/connection.h"
#include "support/text.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace ravel::vulkan {
namespace {

using oracles::OrOutcome;

/// The newest minor version of SPIR-V that each minor version of Vulkan takes.
constexpr uint32_t spirv_minor_versions[] = {0, 3, 5, 6};
constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

/// Sets a variable for a scope. The loader takes its list of drivers only from the environment.
class ScopedVariable {
public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name))
      old_ = old;
    if (!value.empty())
      setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

private:
  const char* name_;
  std::optional<std::string> old_;
};

/// gallivm keeps its masks on stacks of 80. Its counter of loop iterations is in Mesa 22 and not in 26; releases in
/// between are taken to have it.
SilentLimits lavapipe_limits(const std::string& driver_info) {
  const std::vector<std::string> words = split(driver_info.substr(0, driver_info.find('.')), ' ');
  const uint64_t major = words.empty() ? 0 : parse_unsigned(words.back()).value_or(0);
  return {.nesting = 80, .loop_iterations = major < 26 ? 65'535U : 0U};
}

DeviceInfo describe(vk::PhysicalDevice physical) {
  const vk::PhysicalDeviceProperties properties = physical.getProperties();
  const uint32_t release = properties.driverVersion;
  const std::string name = properties.deviceName.data();
  DeviceInfo info{.version = fmt::format("{} {}.{}.{}", properties.deviceName.data(), release >> 22,
                                         (release >> 12) & 0x3ff, release & 0xfff),
                  .release = {name.substr(0, name.find(' '))},
                  .spirv_minor_version = spirv_minor_versions[VK_API_VERSION_MINOR(api_of(physical))],
                  .group_lanes = properties.limits.maxComputeWorkGroupInvocations,
                  .group_size = properties.limits.maxComputeWorkGroupSize,
                  .group_count = properties.limits.maxComputeWorkGroupCount,
                  .buffer_bytes = properties.limits.maxStorageBufferRange,
                  .uniform_bytes = properties.limits.maxUniformBufferRange,
                  .push_bytes = properties.limits.maxPushConstantsSize,
                  .shared_bytes = properties.limits.maxComputeSharedMemorySize,
                  .sets = properties.limits.maxBoundDescriptorSets,
                  .storage_buffers = properties.limits.maxPerStageDescriptorStorageBuffers,
                  .uniform_buffers = properties.limits.maxPerStageDescriptorUniformBuffers};
  if (api_of(physical) < VK_API_VERSION_1_2)
    return info;
  const auto chain = physical.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceDriverProperties,
                                             vk::PhysicalDeviceSubgroupProperties>();
  const auto& driver = chain.get<vk::PhysicalDeviceDriverProperties>();
  const std::string driver_info = driver.driverInfo.data();
  info.subgroup_size = chain.get<vk::PhysicalDeviceSubgroupProperties>().subgroupSize;
  if (driver.driverID == vk::DriverId::eMesaLlvmpipe) {
    info.version = "lavapipe " + driver_info;
    info.release = {"lavapipe", driver_info};
    info.silent = lavapipe_limits(driver_info);
  } else if (!driver_info.empty()) {
    info.version = fmt::format("{} {} on {}", driver.driverName.data(), driver_info, properties.deviceName.data());
    info.release = {driver.driverName.data(), driver_info};
  }
  return info;
}

Candidate::Type type_of(vk::PhysicalDeviceType type) {
  switch (type) {
  case vk::PhysicalDeviceType::eDiscreteGpu:
    return Candidate::Type::Discrete;
  case vk::PhysicalDeviceType::eIntegratedGpu:
    return Candidate::Type::Integrated;
  case vk::PhysicalDeviceType::eCpu:
    return Candidate::Type::Software;
  default:
    return Candidate::Type::Other;
  }
}

Result<vk::PhysicalDevice> choose(vk::Instance instance, const std::string& name) {
  std::vector<vk::PhysicalDevice> devices = instance.enumeratePhysicalDevices();
  std::erase_if(devices, [](vk::PhysicalDevice physical) { return !compute_family(physical); });
  std::vector<Candidate> candidates;
  for (const vk::PhysicalDevice physical : devices) {
    const vk::PhysicalDeviceProperties properties = physical.getProperties();
    candidates.push_back({describe(physical).version, properties.deviceName.data(), type_of(properties.deviceType)});
  }
  RAVEL_LET(chosen, choose_device(candidates, name));
  return devices[chosen];
}

oracles::Outcome outcome_of(const vk::SystemError& failure) {
  const std::error_code code = failure.code();
  if (code == vk::Result::eErrorDeviceLost)
    return oracles::fail(oracles::Kind::Fault, "the device was lost", failure.what());
  if (code == vk::Result::eErrorOutOfHostMemory || code == vk::Result::eErrorOutOfDeviceMemory)
    return oracles::undecided("the driver is out of memory", failure.what());
  return oracles::fail(oracles::Kind::Crash, failure.what());
}

class VulkanDevice final : public Device {
public:
  ~VulkanDevice() override {
    if (messenger_ != VK_NULL_HANDLE)
      reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(instance_->getProcAddr("vkDestroyDebugUtilsMessengerEXT"))(
          *instance_, messenger_, nullptr);
  }

  Result<> connect(const DeviceChoice& choice) {
    // A cached shader would hide the compiler from a second run, and a campaign would fill the user's cache.
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
    const ScopedVariable drivers("VK_DRIVER_FILES", choice.icd);
    const ScopedVariable drivers_for_old_loaders("VK_ICD_FILENAMES", choice.icd);
    const vk::ApplicationInfo application("ravel", 0, nullptr, 0, newest_api);
    vk::InstanceCreateInfo creation({}, &application);
    const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    if (choice.validation)
      creation.setPEnabledLayerNames(validation_layer).setPEnabledExtensionNames(extension);
    instance_ = vk::createInstanceUnique(creation);
    if (choice.validation)
      listen_to_layer();
    RAVEL_LET(physical, choose(*instance_, choice.name));
    physical_ = physical;
    info_ = describe(physical_);
    connection_.emplace(physical_, info_, messenger_ != VK_NULL_HANDLE);
    return {};
  }

  const DeviceInfo& info() const override { return info_; }

  OrOutcome<std::vector<Contents>> run(std::span<const uint32_t> module, const spirv::Interface& interface,
                                       std::span<const spirv::ShaderRun> runs) override {
    OrOutcome<std::vector<Contents>> results;
    try {
      if (!connection_)
        connection_.emplace(physical_, info_, messenger_ != VK_NULL_HANDLE);
      const Pipeline pipeline = connection_->compile(module, interface);
      for (const spirv::ShaderRun& one : runs)
        results->push_back(connection_->dispatch(pipeline, interface, one));
    } catch (const vk::SystemError& failure) {
      // If the device did not come back, this case never ran, and is not to blame.
      results = std::unexpected(connection_ ? outcome_of(failure)
                                            : oracles::undecided("the lost device does not reopen", failure.what()));
      connection_.reset();
    }
    const std::scoped_lock lock(messages_mutex_);
    if (const std::string messages = std::exchange(messages_, {}); !messages.empty())
      return std::unexpected(oracles::internal("the validation layer objects: " + first_line(messages), messages));
    return results;
  }

private:
  void listen_to_layer() {
    VkDebugUtilsMessengerCreateInfoEXT creation{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                                                                   VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                .pUserData = this};
    creation.pfnUserCallback = [](auto, auto, const auto* data, void* user) -> VkBool32 {
      auto& device = *static_cast<VulkanDevice*>(user);
      const std::scoped_lock lock(device.messages_mutex_);
      device.messages_ += fmt::format("{}\n", data->pMessage);
      return VK_FALSE;
    };
    reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(instance_->getProcAddr("vkCreateDebugUtilsMessengerEXT"))(
        *instance_, &creation, nullptr, &messenger_);
  }

  std::mutex messages_mutex_;
  std::string messages_;
  vk::UniqueInstance instance_;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  vk::PhysicalDevice physical_;
  DeviceInfo info_;
  /// This is absent after an error, until the next run.
  std::optional<Connection> connection_;
};

} // namespace

Result<std::unique_ptr<Device>> Device::open(const DeviceChoice& choice) {
  try {
    auto device = std::make_unique<VulkanDevice>();
    RAVEL_TRY(device->connect(choice));
    return device;
  } catch (const vk::LayerNotPresentError&) {
    return error("the validation layer is missing; on Debian, install vulkan-validationlayers");
  } catch (const vk::SystemError& failure) {
    if (!choice.icd.empty())
      return error("{}: the Vulkan loader cannot use this driver ({}); VK_LOADER_DEBUG=error says why", choice.icd,
                   failure.what());
    return error("no Vulkan driver works ({}); on Debian, install mesa-vulkan-drivers", failure.what());
  }
}

} // namespace ravel::vulkan
