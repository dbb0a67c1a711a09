// `compiler DRIVER [WAVE-SIZE]` has a Vulkan driver compile the compute shader on its standard input, and prints all
// that VK_KHR_pipeline_executable_properties tells of it. Without a wave size, it only prints what the device is.
//
// Two lines come before the module. The first has the bytes of its push constants, and then for each buffer its set,
// its binding, and 1 if it is uniform. The elements of an array follow each other. The second names the entry point.
//
// It is a program of its own because RADV reads its chip from the environment once, and because a newer build needs
// its own C library and a preloaded shim. Each section of the output starts with a line `@ NAME`.

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <array>
#include <bit>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

namespace {

/// The exit status if the driver was not given the shader. Any other failure is the driver's own.
constexpr int cannot_start = 3;

PFN_vkGetInstanceProcAddr find_function = nullptr;
VkInstance instance = nullptr;

#define VULKAN(name) reinterpret_cast<PFN_##name>(find_function(instance, #name))

void require(bool holds, const char* otherwise, int status = cannot_start) {
  if (holds)
    return;
  std::fprintf(stderr, "%s\n", otherwise);
  _exit(status);
}

/// Says where the driver has crashed, as in `libvulkan_radeon.so+0x1f`. The signal then ends the program.
void on_crash(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const greg_t counter = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  Dl_info library{};
  if (dladdr(std::bit_cast<void*>(counter), &library) != 0 && std::strrchr(library.dli_fname, '/') != nullptr)
    dprintf(STDERR_FILENO, "@ crash\n%s+%#llx\n", std::strrchr(library.dli_fname, '/') + 1,
            counter - std::bit_cast<greg_t>(library.dli_fbase));
}

/// Calls a Vulkan function that lists things: first for their number, and then for the things themselves.
template <class Item, class Function, class... Arguments>
std::vector<Item> list(Item blank, Function function, Arguments... arguments) {
  uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Item> items(count, blank);
  function(arguments..., &count, items.data());
  return items;
}

VkPhysicalDevice open_driver(const char* library) {
  void* const driver = dlopen(library, RTLD_NOW);
  require(driver != nullptr, driver == nullptr ? dlerror() : "");
  using Negotiate = VkResult (*)(uint32_t*);
  const auto negotiate = reinterpret_cast<Negotiate>(dlsym(driver, "vk_icdNegotiateLoaderICDInterfaceVersion"));
  find_function = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(driver, "vk_icdGetInstanceProcAddr"));
  uint32_t interface = 5;
  require(negotiate != nullptr && find_function != nullptr && negotiate(&interface) == VK_SUCCESS,
          "it is no Vulkan driver");

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  require(VULKAN(vkCreateInstance)(&info, nullptr, &instance) == VK_SUCCESS, "it makes no instance");
  const auto devices = list(VkPhysicalDevice{}, VULKAN(vkEnumeratePhysicalDevices), instance);
  require(!devices.empty() && devices[0] != nullptr, "it offers no device");
  return devices[0];
}

void describe(VkPhysicalDevice chip) {
  VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
                                          .driverID = VK_DRIVER_ID_MESA_RADV};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
  VULKAN(vkGetPhysicalDeviceProperties2)(chip, &properties);
  std::printf("@ driver\n%s\n@ version\n%s\n@ device\n%s\n", driver.driverName, driver.driverInfo,
              properties.properties.deviceName);
  std::printf("@ extensions\n");
  for (const auto& extension :
       list(VkExtensionProperties{}, VULKAN(vkEnumerateDeviceExtensionProperties), chip, nullptr))
    std::printf("%s\n", extension.extensionName);
}

VkDevice make_device(VkPhysicalDevice chip) {
  // The older chips lack some of the narrow types, and asking for one of those would give no device.
  VkPhysicalDeviceShaderFloat16Int8Features narrow{.sType =
                                                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDeviceFeatures2 offered{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &narrow};
  VULKAN(vkGetPhysicalDeviceFeatures2)(chip, &offered);
  VkPhysicalDeviceVulkan13Features newer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                         .pNext = &narrow,
                                         .subgroupSizeControl = VK_TRUE,
                                         .maintenance4 = VK_TRUE};
  const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR listings{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pNext = &newer,
      .pipelineExecutableInfo = VK_TRUE};
  const VkPhysicalDeviceFeatures features{.shaderFloat64 = offered.features.shaderFloat64,
                                          .shaderInt64 = VK_TRUE,
                                          .shaderInt16 = offered.features.shaderInt16};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const char* const extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &listings,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = 1,
                                .ppEnabledExtensionNames = &extension,
                                .pEnabledFeatures = &features};
  VkDevice device = nullptr;
  require(VULKAN(vkCreateDevice)(chip, &info, nullptr, &device) == VK_SUCCESS, "it makes no device");
  return device;
}

VkPipelineLayout make_layout(VkDevice device, const std::string& description) {
  std::istringstream numbers(description);
  VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT};
  numbers >> push.size;
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> bindings;
  for (uint32_t set = 0, binding = 0, is_uniform = 0; numbers >> set >> binding >> is_uniform;) {
    bindings.resize(set + 1);
    if (bindings[set].empty() || bindings[set].back().binding != binding)
      bindings[set].push_back({binding,
                               is_uniform != 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                               0, VK_SHADER_STAGE_COMPUTE_BIT});
    ++bindings[set].back().descriptorCount;
  }
  std::vector<VkDescriptorSetLayout> sets(bindings.size());
  for (size_t n = 0; n < sets.size(); ++n) {
    const VkDescriptorSetLayoutCreateInfo set_info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                   .bindingCount = static_cast<uint32_t>(bindings[n].size()),
                                                   .pBindings = bindings[n].data()};
    require(VULKAN(vkCreateDescriptorSetLayout)(device, &set_info, nullptr, &sets[n]) == VK_SUCCESS, "it makes no set");
  }
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = static_cast<uint32_t>(sets.size()),
                                        .pSetLayouts = sets.data(),
                                        .pushConstantRangeCount = push.size != 0 ? 1U : 0U,
                                        .pPushConstantRanges = &push};
  VkPipelineLayout layout = nullptr;
  require(VULKAN(vkCreatePipelineLayout)(device, &info, nullptr, &layout) == VK_SUCCESS, "it makes no layout");
  return layout;
}

std::string read_input() {
  std::string bytes;
  std::array<char, 1 << 14> piece{};
  for (ssize_t count = 0; (count = read(STDIN_FILENO, piece.data(), piece.size())) > 0;)
    bytes.append(piece.data(), count);
  return bytes;
}

std::string take_line(std::string& text) {
  std::string line = text.substr(0, text.find('\n'));
  text.erase(0, line.size() + 1);
  return line;
}

VkPipeline compile(VkDevice device, VkPipelineLayout layout, const std::string& module, const std::string& entry,
                   uint32_t wave_size) {
  const VkShaderModuleCreateInfo module_info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = module.size(),
                                             .pCode = reinterpret_cast<const uint32_t*>(module.data())};
  VkShaderModule shader = nullptr;
  require(VULKAN(vkCreateShaderModule)(device, &module_info, nullptr, &shader) == VK_SUCCESS,
          "error: vkCreateShaderModule refuses the module", EXIT_FAILURE);
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = wave_size};
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                                  VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR,
                                         .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   .pNext = &size,
                                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                   .module = shader,
                                                   .pName = entry.c_str()},
                                         .layout = layout};
  VkPipeline pipeline = nullptr;
  require(VULKAN(vkCreateComputePipelines)(device, nullptr, 1, &info, nullptr, &pipeline) == VK_SUCCESS,
          "error: vkCreateComputePipelines refuses the module", EXIT_FAILURE);
  return pipeline;
}

void print_pipeline(VkDevice device, VkPipeline pipeline) {
  const VkPipelineInfoKHR whole{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
  std::printf("@ statistics\n");
  for (const auto& executable :
       list(VkPipelineExecutablePropertiesKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR},
            VULKAN(vkGetPipelineExecutablePropertiesKHR), device, &whole))
    std::printf("Subgroup size: %u\n", executable.subgroupSize);
  const VkPipelineExecutableInfoKHR first{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                          .pipeline = pipeline};
  for (const auto& statistic :
       list(VkPipelineExecutableStatisticKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR},
            VULKAN(vkGetPipelineExecutableStatisticsKHR), device, &first))
    if (statistic.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
      std::printf("%s: %s\n", statistic.name, std::to_string(statistic.value.u64).c_str());

  const auto get_listings = VULKAN(vkGetPipelineExecutableInternalRepresentationsKHR);
  auto listings = list(
      VkPipelineExecutableInternalRepresentationKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR},
      get_listings, device, &first);
  std::vector<std::string> texts(listings.size());
  for (size_t n = 0; n < listings.size(); ++n) {
    texts[n].resize(listings[n].dataSize);
    listings[n].pData = texts[n].data();
  }
  auto count = static_cast<uint32_t>(listings.size());
  get_listings(device, &first, &count, listings.data());
  for (size_t n = 0; n < listings.size(); ++n)
    std::printf("@ %s\n%s\n", listings[n].name, texts[n].c_str());
}

} // namespace

int main(int argc, char** argv) {
  require(argc == 2 || argc == 3, "usage: compiler DRIVER [WAVE-SIZE]");
  // The shim keeps the GPU's memory in a sparse file of many gigabytes.
  rlimit files{};
  getrlimit(RLIMIT_FSIZE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_FSIZE, &files);
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
  VkPhysicalDevice chip = open_driver(argv[1]);
  if (argc == 2) {
    describe(chip);
  } else {
    VkDevice device = make_device(chip);
    // The input is read last, so that a launcher can pause the program with its device ready.
    std::string input = read_input();
    VkPipelineLayout layout = make_layout(device, take_line(input));
    const std::string entry = take_line(input);
    print_pipeline(device, compile(device, layout, input, entry, std::strtoul(argv[2], nullptr, 10)));
  }
  std::fflush(stdout);
  _exit(EXIT_SUCCESS);
}
