cmake_minimum_required(VERSION 3.25)
project(Ravel VERSION 0.1.0 LANGUAGES C CXX)

option(RAVEL_BUILD_TESTS "Build the tests" ON)
option(RAVEL_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(RAVEL_WITH_LLVM "Build the oracles that link LLVM, if it is found" ON)
option(RAVEL_WITH_SPIRV_TOOLS "Build the oracles that link SPIRV-Tools, if it is found" ON)
option(RAVEL_WITH_VULKAN "Build the Vulkan oracle, if the loader is found" ON)
set(RAVEL_SANITIZERS "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

enable_testing()
foreach(folder support ir pipeline oracles fuzzers reducers harness)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)
