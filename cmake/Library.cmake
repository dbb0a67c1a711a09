function(ravel_test_options target)
  target_link_libraries(${target} PRIVATE GTest::gmock)
  # Tests are cheaper to compile than to optimise, and spend their time in the library.
  target_compile_options(${target} PRIVATE -O0)
  # With libc++abi installed, LLVM's include folder has a cxxabi.h that does not fit libstdc++.
  target_compile_definitions(${target} PRIVATE GTEST_HAS_CXXABI_H_=0)
endfunction()

# ravel_library(NAME [HEADERS name] [DEPS lib...] [TEST_DEPS lib...])
#
# Makes the current folder the library ravel_NAME. Its x_test.cpp files become the program NAME_test, and its
# x_bench.cpp files NAME_bench; those two also link TEST_DEPS. HEADERS names other precompiled headers than `library`.
function(ravel_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS" "DEPS;TEST_DEPS")
  if(NOT arg_HEADERS)
    set(arg_HEADERS library)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
  file(GLOB benchmarks CONFIGURE_DEPENDS *_bench.cpp)
  list(FILTER sources EXCLUDE REGEX "(_test|_bench|/main)\\.cpp$")

  add_library(ravel_${name} STATIC ${sources})
  target_include_directories(ravel_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(ravel_${name} PUBLIC ${arg_DEPS})
  ravel_use_precompiled(ravel_${name} ${arg_HEADERS})

  if(RAVEL_BUILD_TESTS AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE ravel_${name} ${arg_TEST_DEPS} GTest::gtest_main)
    ravel_test_options(${name}_test)
    ravel_use_precompiled(${name}_test test)
    gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
  if(RAVEL_BUILD_BENCHMARKS AND benchmarks)
    add_executable(${name}_bench ${benchmarks})
    target_link_libraries(${name}_bench PRIVATE ravel_${name} ${arg_TEST_DEPS} benchmark::benchmark_main)
  endif()
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt, apart from those named.
function(ravel_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    if(NOT folder IN_LIST ARGN)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

# ravel_spirv_chain(NAME): makes the current folder's NAME.toml, a target file that takes SPIR-V, the oracle of that name.
function(ravel_spirv_chain name)
  if(NOT TARGET ravel::spirv_tools)
    return()
  endif()
  string(REPLACE - _ identifier ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.toml)
  file(READ ${name}.toml text)
  configure_file(${PROJECT_SOURCE_DIR}/oracles/chain/shipped_oracle.cpp.in oracle.cpp @ONLY)
  add_library(ravel_oracle_${identifier} STATIC ${CMAKE_CURRENT_BINARY_DIR}/oracle.cpp)
  target_link_libraries(ravel_oracle_${identifier} PUBLIC ravel_glsl_front)
endfunction()
