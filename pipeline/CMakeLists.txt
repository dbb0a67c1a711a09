ravel_library(pipeline DEPS ravel_ir)
ravel_subfolders()
