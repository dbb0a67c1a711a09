ravel_library(llvm_toolchain HEADERS llvm DEPS ravel_reproducing ravel::llvm)
if(NOT LLVM_ENABLE_ASSERTIONS)
  # LLVM's headers must be read as its library read them.
  target_compile_definitions(ravel_llvm_toolchain PUBLIC NDEBUG)
endif()
set_property(SOURCE toolchain.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_LINKED_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
if(LLVM_LINK_LLVM_DYLIB)
  set_property(SOURCE target_machine.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_SHARED_LLVM)
endif()

add_executable(run_passes EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(run_passes PRIVATE ravel_llvm_toolchain)

set(options "")
if(RAVEL_LLVM_SOURCE)
  include(${PROJECT_SOURCE_DIR}/cmake/RebuiltPasses.cmake)
  rebuild_passes(rebuilt_passes options)
  # As objects, since a linker would take these symbols from LLVM's library before it looked in an archive.
  target_link_libraries(ravel_llvm_toolchain INTERFACE $<TARGET_OBJECTS:rebuilt_passes>)
  add_dependencies(ravel_llvm_toolchain rebuilt_passes)
endif()
set_property(SOURCE rebuilt_passes.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_REBUILT_OPTIONS="${options}"
             RAVEL_REBUILT_PASSES=$<IF:$<BOOL:${RAVEL_LLVM_SOURCE}>,true,false>)
