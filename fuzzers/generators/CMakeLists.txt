ravel_library(generators DEPS ravel_ir)
