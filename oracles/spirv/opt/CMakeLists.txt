if(NOT TARGET ravel::spirv_tools)
  return()
endif()
ravel_library(oracle_spirv_opt DEPS ravel_cures ravel_glsl_front ravel_spirv_cures ravel_spirv_tools
              TEST_DEPS ravel_generators ravel_structured)
