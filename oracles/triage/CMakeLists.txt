ravel_library(triage DEPS ravel_oracles tomlplusplus::tomlplusplus)
