ravel_library(fuzz_inputs DEPS ravel_triage ravel_mutators ravel_structured ravel_bytecode_generator
              TEST_DEPS ravel_registry)
