ravel_library(support DEPS ravel::fmt)

# This library runs inside other people's programs, so it has no sanitizer and needs no C++ runtime.
add_library(ravel_preload MODULE preload/pause.cpp preload/snapshot.cpp)
target_include_directories(ravel_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(ravel_preload PRIVATE -O2 -g0 -fno-exceptions -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS
                       -Wno-deprecated-declarations -fno-sanitize=all)
target_link_options(ravel_preload PRIVATE -fno-sanitize=all LINKER:--as-needed,-z,now)

set(preload_file ${CMAKE_CURRENT_BINARY_DIR}/libravel_preload.so)
set_source_files_properties(paused_tool.cpp PROPERTIES OBJECT_DEPENDS ${preload_file}
                            COMPILE_DEFINITIONS RAVEL_PRELOAD_FILE="${preload_file}")
add_dependencies(ravel_support ravel_preload)

if(TARGET support_test)
  find_package(Threads REQUIRED)
  add_executable(sample_tool preload/sample_tool.cpp)
  target_compile_options(sample_tool PRIVATE -O0 -fno-sanitize=all)
  target_link_options(sample_tool PRIVATE -fno-sanitize=all)
  target_link_libraries(sample_tool PRIVATE Threads::Threads)
  target_compile_definitions(support_test PRIVATE RAVEL_SAMPLE_TOOL="$<TARGET_FILE:sample_tool>")
  add_dependencies(support_test sample_tool)
endif()
