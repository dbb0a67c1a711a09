ravel_library(vulkan_cures DEPS ravel_cures)
