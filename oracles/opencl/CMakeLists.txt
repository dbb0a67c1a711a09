if(NOT TARGET ravel::llvm)
  return()
endif()
ravel_library(oracle_opencl DEPS ravel_oracle_amdgpu ravel_source TEST_DEPS ravel_generators)

# Findings get host.c with their own launch in it, so the library holds its text.
file(READ host.c host_source)
file(CONFIGURE OUTPUT host.inc CONTENT "R\"c(@host_source@)c\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS host.c)
target_include_directories(ravel_oracle_opencl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
