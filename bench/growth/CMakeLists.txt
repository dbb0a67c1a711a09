add_executable(ravel-growth main.cpp heap.cpp)
target_link_libraries(ravel-growth PRIVATE ravel_generators ravel_llvm_emitter ravel_resume ravel_structurizer
                                           ravel_spirv_emitter ravel_vm)
set_target_properties(ravel-growth PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
