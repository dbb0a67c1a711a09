ravel_subfolders()

add_executable(ravel main.cpp)
target_link_libraries(ravel PRIVATE ravel_commands ravel_registry)
set_target_properties(ravel PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(RAVEL_BUILD_TESTS AND NOT RAVEL_LLVM_SOURCE)
  add_test(NAME program.ExportsNoCodeOfLlvm COMMAND ${CMAKE_NM} --dynamic --defined-only $<TARGET_FILE:ravel>)
  # A symbol with a version belongs to the linked LLVM, and no other release's library asks for it.
  set_tests_properties(program.ExportsNoCodeOfLlvm PROPERTIES
                       FAIL_REGULAR_EXPRESSION "( [TW] _Z| _ZTV)[^@\n]*4llvm[^@\n]*\n")
endif()
