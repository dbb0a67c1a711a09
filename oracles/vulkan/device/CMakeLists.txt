ravel_library(vulkan_device DEPS ravel_spirv_tools ravel::vulkan)
