# The tests run the examples. The plugin takes LLVM's code from the `opt` that loads it, so it links nothing.
if(NOT TARGET ravel::llvm)
  return()
endif()
add_library(my_passes MODULE plugin/plugin.cpp)
target_include_directories(my_passes SYSTEM PRIVATE $<TARGET_PROPERTY:ravel::llvm,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(my_passes PRIVATE -O0 -fno-rtti -fno-sanitize=all)
target_link_options(my_passes PRIVATE -fno-sanitize=all)
add_dependencies(commands_test my_passes)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/harness/commands/own_tools_test.cpp TARGET_DIRECTORY commands_test
             PROPERTY COMPILE_DEFINITIONS RAVEL_EXAMPLE_PLUGIN="$<TARGET_FILE:my_passes>")
