ravel_library(resume DEPS ravel_pipeline)
