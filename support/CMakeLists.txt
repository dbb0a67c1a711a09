ravel_library(support DEPS ravel::fmt)
