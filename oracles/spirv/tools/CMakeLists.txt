if(NOT TARGET ravel::spirv_tools)
  return()
endif()
ravel_library(spirv_tools DEPS ravel_spirv_evaluator ravel_case_stages ravel::spirv_tools TEST_DEPS ravel_generators)
set_property(SOURCE toolchain.cpp PROPERTY COMPILE_DEFINITIONS
             RAVEL_SANITIZED=$<IF:$<BOOL:${RAVEL_FUZZ_ENGINE}${RAVEL_SANITIZERS}>,true,false>)
