# Builds SPIRV-Tools from RAVEL_SPIRV_TOOLS_SOURCE, with this build's sanitizers and instrumentation, and its assertions.
if(NOT EXISTS ${RAVEL_SPIRV_TOOLS_SOURCE}/include/spirv-tools/optimizer.hpp)
  message(FATAL_ERROR "RAVEL_SPIRV_TOOLS_SOURCE: ${RAVEL_SPIRV_TOOLS_SOURCE} is no source tree of SPIRV-Tools")
endif()

block()
  # SPIRV-Tools reads the grammar beside the headers that Ravel uses, so that the two agree.
  get_target_property(headers SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
  cmake_path(GET headers PARENT_PATH SPIRV-Headers_SOURCE_DIR)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(SPIRV_SKIP_TESTS ON)
  set(SPIRV_SKIP_EXECUTABLES ON)
  set(SPIRV_WERROR OFF)
  set(ENABLE_RTTI ON) # UBSan's vptr check needs it.
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_CXX_STANDARD 17)
  string(APPEND CMAKE_CXX_FLAGS " -w")
  add_subdirectory(${RAVEL_SPIRV_TOOLS_SOURCE} spirv-tools EXCLUDE_FROM_ALL SYSTEM)
endblock()
