ravel_library(support DEPS fmt::fmt)
