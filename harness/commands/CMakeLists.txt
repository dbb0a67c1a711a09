ravel_library(commands DEPS ravel_campaign ravel_vm CLI11::CLI11 tomlplusplus::tomlplusplus)
set_property(SOURCE installation.cpp PROPERTY COMPILE_DEFINITIONS RAVEL_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
