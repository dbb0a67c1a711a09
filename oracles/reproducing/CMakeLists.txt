ravel_library(reproducing DEPS ravel_oracles)
