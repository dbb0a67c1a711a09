if(NOT TARGET ravel::spirv_tools)
  return()
endif()
ravel_subfolders()
# The oracles that run a driver are optional, and their folders come later.
ravel_library(oracle_glsl DEPS ravel_glsl_cures ravel_glsl_front ravel_oracle_spirv_opt ravel_source
              $<TARGET_NAME_IF_EXISTS:ravel_oracle_vulkan> $<TARGET_NAME_IF_EXISTS:ravel_oracle_radv>
              TEST_DEPS ravel_generators)
set_property(SOURCE driver.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_HAS_VULKAN=$<TARGET_EXISTS:ravel_oracle_vulkan>
             RAVEL_HAS_RADV=$<TARGET_EXISTS:ravel_oracle_radv>)
