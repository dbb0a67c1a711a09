if(NOT TARGET ravel::llvm)
  return()
endif()
ravel_subfolders()
