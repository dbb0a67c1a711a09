ravel_library(llvm_cures HEADERS llvm DEPS ravel_cures ravel_llvm_toolchain)
