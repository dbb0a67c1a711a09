# Most of a small file's time goes in other projects' headers, so Clang compiles those once. A build for a fuzzing engine
# leaves that out: its compiler may be a wrapper, and it shows that each file includes what it needs.
# CMAKE_DISABLE_PRECOMPILE_HEADERS leaves it out too.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT RAVEL_FUZZ_ENGINE AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  set(precompiles ON)
  if(CMAKE_CXX_COMPILER_LAUNCHER STREQUAL ccache)
    # In its depend mode ccache does not run the preprocessor, which would read all those headers again.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ccache)
  endif()
endif()

# clang-tidy reads the precompiled headers too.
add_custom_target(precompiled_headers)

# ravel_precompile(NAME HEADER...): makes the target ravel_NAME_headers of these and the common standard headers. The
# caller gives it the options of the code that uses it.
function(ravel_precompile name)
  file(CONFIGURE OUTPUT ${name}_headers.cpp CONTENT "")
  add_library(ravel_${name}_headers OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}_headers.cpp)
  target_link_libraries(ravel_${name}_headers PRIVATE ravel::fmt)
  add_dependencies(precompiled_headers ravel_${name}_headers)
  if(precompiles)
    target_precompile_headers(ravel_${name}_headers PRIVATE <algorithm> <array> <chrono> <expected> <filesystem> <functional>
                              <map> <memory> <optional> <ranges> <set> <span> <string> <unordered_map> <variant> <vector>
                              <fmt/core.h> ${ARGN})
    # Without a timestamp, the same headers give the same precompiled file, and ccache keeps its hits.
    target_compile_options(ravel_${name}_headers PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  endif()
endfunction()

function(ravel_use_precompiled target name)
  if(precompiles)
    target_precompile_headers(${target} REUSE_FROM ravel_${name}_headers)
  endif()
endfunction()

ravel_precompile(library)
if(RAVEL_BUILD_TESTS)
  ravel_precompile(test <gmock/gmock.h>)
  ravel_test_options(ravel_test_headers)
endif()
