ravel_library(glsl_cures DEPS ravel_oracles)
