ravel_library(conformance DEPS ravel_campaign pugixml::pugixml tomlplusplus::tomlplusplus)
