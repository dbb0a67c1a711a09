ravel_library(pipeline DEPS ravel_ir TEST_DEPS ravel_generators)
ravel_subfolders()
