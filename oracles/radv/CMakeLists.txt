if(NOT TARGET ravel::llvm OR NOT TARGET ravel::spirv_tools OR NOT TARGET ravel::vulkan)
  return()
endif()
ravel_library(oracle_radv DEPS ravel_amdgpu_loader ravel_glsl_front ravel_vulkan_cures nlohmann_json::nlohmann_json
              TEST_DEPS ravel_generators)

# This program runs beside other people's libraries, so it has no sanitizer.
add_executable(radv_compiler compiler/main.cpp)
target_link_libraries(radv_compiler PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
target_compile_options(radv_compiler PRIVATE -g0 -fno-sanitize=all)
target_link_options(radv_compiler PRIVATE -fno-sanitize=all)

set(compiler_file ${CMAKE_CURRENT_BINARY_DIR}/radv_compiler)
set_source_files_properties(driver.cpp PROPERTIES OBJECT_DEPENDS ${compiler_file}
                            COMPILE_DEFINITIONS RAVEL_COMPILER_FILE="${compiler_file}")
add_dependencies(ravel_oracle_radv radv_compiler)
