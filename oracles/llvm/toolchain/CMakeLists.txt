ravel_library(llvm_toolchain DEPS ravel_oracles ravel::llvm)
if(NOT LLVM_ENABLE_ASSERTIONS)
  # LLVM's headers must be read as its library read them.
  target_compile_definitions(ravel_llvm_toolchain PUBLIC NDEBUG)
endif()
set_property(SOURCE pipeline_blame.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_LINKED_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
