ravel_library(reproducing DEPS ravel_oracles ravel_spirv_validator)
set_property(SOURCE reducer_command.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_LINKED_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
