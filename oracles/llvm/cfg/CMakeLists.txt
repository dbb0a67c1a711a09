ravel_library(oracle_llvm_cfg DEPS ravel_llvm_cures ravel_llvm_completion ravel_llvm_stages ravel_case_stages TEST_DEPS ravel_generators)
# The tests and the benchmark also drive this build's own programs.
target_compile_definitions(ravel_oracle_llvm_cfg INTERFACE RAVEL_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
