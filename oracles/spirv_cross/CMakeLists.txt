ravel_spirv_chain(spirv-cross)
