ravel_library(printable DEPS nlohmann_json::nlohmann_json)
