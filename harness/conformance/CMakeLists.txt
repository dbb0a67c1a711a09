ravel_library(conformance DEPS ravel_campaign pugixml::pugixml tomlplusplus::tomlplusplus
              TEST_DEPS ravel_spirv_validator)
