ravel_library(commands DEPS ravel_conformance ravel_campaign ravel_chain ravel_spirv_validator ravel_vm CLI11::CLI11 tomlplusplus::tomlplusplus
              TEST_DEPS ravel_spirv_emitter ravel_registry)
set_property(SOURCE installation.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(ravel_commands PUBLIC ravel_report)
# `ravel validate` needs an assembler only for text.
if(TARGET ravel_spirv_tools)
  target_link_libraries(ravel_commands PRIVATE ravel_spirv_tools)
  set_property(SOURCE validate.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_HAS_SPIRV_TOOLS)
endif()
