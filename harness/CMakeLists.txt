ravel_subfolders()

add_executable(ravel main.cpp)
target_link_libraries(ravel PRIVATE ravel_commands ravel_registry)
set_target_properties(ravel PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
