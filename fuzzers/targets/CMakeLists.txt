ravel_subfolders()

add_library(differential_entry OBJECT engines/differential_entry.cpp)
target_link_libraries(differential_entry PUBLIC ravel_fuzz_runtime)
if(NOT RAVEL_FUZZ_ENGINE)
  add_library(replay_main STATIC engines/replay_main.cpp)
  target_link_libraries(replay_main PRIVATE ravel_support)
  set(fuzz_engine_libraries replay_main)
endif()

# afl-fuzz loads this, so it is built with no instrumentation.
add_library(afl_mutator MODULE engines/afl_mutator.cpp)
target_include_directories(afl_mutator PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(afl_mutator PRIVATE ${CMAKE_DL_LIBS})
if(RAVEL_FUZZ_ENGINE OR RAVEL_SANITIZERS)
  set_target_properties(afl_mutator PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
endif()

# fuzz_target(NAME LIBRARY...): NAME_fuzzer.cpp becomes fuzz/NAME_fuzzer, if the first library is in this build.
add_custom_target(fuzz_targets)
function(fuzz_target name needed)
  if(NOT TARGET ${needed})
    return()
  endif()
  set(program ${name}_fuzzer)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE ${needed} ${ARGN} ${fuzz_engine_libraries})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  add_dependencies(fuzz_targets ${program})
  if(RAVEL_FUZZ_ENGINE STREQUAL afl AND differential_entry IN_LIST ARGN)
    add_dependencies(${program} afl_mutator)
    add_custom_command(TARGET ${program} POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
                       $<TARGET_FILE:afl_mutator> $<TARGET_FILE:${program}>.mutator.so)
  endif()
  file(GLOB seeds ${PROJECT_SOURCE_DIR}/corpus/seeds/${program}/*)
  if(RAVEL_BUILD_TESTS AND seeds)
    add_test(NAME fuzz.${program}.RunsItsSeeds COMMAND ${program} ${seeds})
  endif()
endfunction()

fuzz_target(vm ravel_oracle_vm differential_entry)
fuzz_target(structurizer ravel_oracle_structurizer differential_entry)
fuzz_target(spirv_val ravel_oracle_spirv_val differential_entry)
fuzz_target(spirv_opt ravel_oracle_spirv_opt differential_entry)
fuzz_target(llvm_cfg ravel_oracle_llvm_cfg differential_entry)
fuzz_target(amdgpu ravel_oracle_amdgpu ravel_oracle_llvm_cfg differential_entry)
fuzz_target(case_parser ravel_fuzz_runtime)
fuzz_target(bytecode ravel_fuzz_runtime)
fuzz_target(spirv_reader ravel_fuzz_runtime)
fuzz_target(code_object ravel_oracle_amdgpu)

# The coverage of code that only generates an input says nothing of what that input does. The two libraries round LLVM
# keep caches and tables keyed by address, whose coverage would differ from run to run.
ravel_without_feedback(ravel_generators ravel_mutators ravel_structured ravel_bytecode_generator ravel_fuzz_inputs
                       ravel_triage ravel_llvm_toolchain ravel_llvm_evaluator)

if(RAVEL_BUILD_TESTS AND TARGET ravel::llvm AND LLVM_VERSION_MAJOR EQUAL 22 AND NOT RAVEL_FUZZ_ENGINE)
  add_test(NAME fuzz.ACrashBecomesAFinding COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/crash_test ${PROJECT_BINARY_DIR})
endif()
