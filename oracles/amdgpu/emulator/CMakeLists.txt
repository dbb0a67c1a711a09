ravel_library(amdgpu_emulator DEPS ravel_ir)
