ravel_library(findings DEPS ravel_workers ravel_triage ravel_reducers ravel_spirv_validator)
target_compile_definitions(ravel_findings PRIVATE RAVEL_VERSION="${PROJECT_VERSION}")
