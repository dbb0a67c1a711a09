# Instruments the build for RAVEL_FUZZ_ENGINE, and sets fuzz_engine_libraries to what a fuzz target links.
if(RAVEL_FUZZ_ENGINE AND NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "RAVEL_FUZZ_ENGINE needs Clang")
endif()

if(RAVEL_FUZZ_ENGINE STREQUAL libfuzzer)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
  set(fuzz_engine_libraries -fsanitize=fuzzer)
elseif(RAVEL_FUZZ_ENGINE STREQUAL afl)
  # A distribution's afl-clang-fast wraps one release of Clang. Its runtime works with any, by way of these guards.
  add_compile_options(-fsanitize-coverage=trace-pc-guard)
  find_file(AFL_DRIVER libAFLDriver.a PATHS ENV AFL_PATH /usr/local/lib/afl /usr/lib/afl REQUIRED)
  cmake_path(REPLACE_FILENAME AFL_DRIVER afl-compiler-rt.o OUTPUT_VARIABLE afl_runtime)
  set(fuzz_engine_libraries ${AFL_DRIVER} ${afl_runtime})
elseif(RAVEL_FUZZ_ENGINE STREQUAL external)
  # The compiler or its flags do the instrumenting, as under OSS-Fuzz.
  separate_arguments(fuzz_engine_libraries UNIX_COMMAND "${RAVEL_FUZZ_LIBRARY}")
elseif(RAVEL_FUZZ_ENGINE)
  message(FATAL_ERROR "RAVEL_FUZZ_ENGINE is libfuzzer, afl or external, and not ${RAVEL_FUZZ_ENGINE}")
endif()

# Tracing compares took a third of a differential target's time. It helps only a library that reads a binary format.
if(RAVEL_FUZZ_ENGINE MATCHES "libfuzzer|external")
  add_compile_options($<$<NOT:$<BOOL:$<TARGET_PROPERTY:RAVEL_READS_BINARIES>>>:-fno-sanitize-coverage=trace-cmp>)
endif()

# Keeps the coverage of these libraries from the engine. They are still sanitized.
function(ravel_without_feedback)
  foreach(library IN LISTS ARGN)
    if(RAVEL_FUZZ_ENGINE AND TARGET ${library})
      target_compile_options(${library} PRIVATE -fno-sanitize=fuzzer-no-link -fno-sanitize-coverage=trace-pc-guard)
    endif()
  endforeach()
endfunction()
