ravel_library(spirv_emitter DEPS ravel_pipeline SPIRV-Headers::SPIRV-Headers)
