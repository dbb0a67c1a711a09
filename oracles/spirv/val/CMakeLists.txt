if(NOT TARGET ravel::spirv_tools)
  return()
endif()
ravel_library(oracle_spirv_val DEPS ravel_glsl_front ravel_spirv_tools TEST_DEPS ravel_structured)
