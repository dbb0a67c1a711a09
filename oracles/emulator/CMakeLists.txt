ravel_subfolders()
ravel_library(emulator DEPS ravel_amdgpu_abi)
