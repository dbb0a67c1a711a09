ravel_library(vm DEPS ravel_ir)
