ravel_subfolders(targets)
add_subdirectory(targets)
