if(NOT TARGET ravel::llvm)
  return()
endif()
ravel_library(amdgpu_loader DEPS ravel_amdgpu_emulator ravel_llvm_toolchain)
