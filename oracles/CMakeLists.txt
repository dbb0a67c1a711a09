ravel_library(oracles DEPS ravel_pipeline)
ravel_subfolders(registry)
# Last, since it asks which oracles were built.
add_subdirectory(registry)
