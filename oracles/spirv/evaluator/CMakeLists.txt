ravel_library(spirv_evaluator DEPS ravel_oracles ravel_spirv_validator ravel_spirv_emitter
              TEST_DEPS ravel_generators ravel_resume ravel_structurizer)
