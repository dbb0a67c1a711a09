ravel_library(findings DEPS ravel_workers ravel_triage ravel_reducers)
target_compile_definitions(ravel_findings PRIVATE RAVEL_VERSION="${PROJECT_VERSION}")
