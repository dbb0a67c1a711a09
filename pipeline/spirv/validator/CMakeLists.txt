ravel_library(spirv_validator DEPS ravel_ir SPIRV-Headers::SPIRV-Headers)
# For spv::HasResultAndType.
target_compile_definitions(ravel_spirv_validator PRIVATE SPV_ENABLE_UTILITY_CODE)
