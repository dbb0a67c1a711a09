if(NOT TARGET ravel::llvm)
  return()
endif()
ravel_library(amdgpu_evidence DEPS ravel_amdgpu_loader ravel_reproducing)
