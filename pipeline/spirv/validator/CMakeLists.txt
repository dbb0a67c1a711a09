ravel_library(spirv_validator DEPS ravel_ir SPIRV-Headers::SPIRV-Headers TEST_DEPS ravel_spirv_emitter)
# For spv::HasResultAndType.
target_compile_definitions(ravel_spirv_validator PRIVATE SPV_ENABLE_UTILITY_CODE)
set_target_properties(ravel_spirv_validator PROPERTIES RAVEL_READS_BINARIES ON)
