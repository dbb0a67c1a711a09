ravel_library(llvm_emitter DEPS ravel_pipeline)
