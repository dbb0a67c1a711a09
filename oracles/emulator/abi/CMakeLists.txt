ravel_library(amdgpu_abi DEPS ravel_ir)
