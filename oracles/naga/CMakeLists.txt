ravel_spirv_chain(naga)
