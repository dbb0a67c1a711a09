ravel_library(workers DEPS ravel_oracles nlohmann_json::nlohmann_json)
