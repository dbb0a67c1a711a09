ravel_library(ir DEPS ravel_support)
