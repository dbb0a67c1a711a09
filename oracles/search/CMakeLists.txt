ravel_library(search DEPS ravel_support)
