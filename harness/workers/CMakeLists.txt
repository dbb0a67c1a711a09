ravel_library(workers DEPS ravel_fuzz_inputs nlohmann_json::nlohmann_json)
