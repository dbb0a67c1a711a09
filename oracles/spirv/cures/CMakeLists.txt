if(NOT TARGET ravel::spirv_tools)
  return()
endif()
ravel_library(spirv_cures DEPS ravel_cures ravel_spirv_tools)
