ravel_library(fuzz_runtime DEPS ravel_fuzz_inputs ravel_oracle_vm ravel_spirv_validator)

# This generates the table that shipped_files.cpp includes.
set(corpus ${PROJECT_SOURCE_DIR}/corpus)
file(GLOB shipped CONFIGURE_DEPENDS RELATIVE ${corpus} ${corpus}/known-issues.toml ${corpus}/regressions/*.rvl
     ${corpus}/twins/*.rvl)
foreach(path IN LISTS shipped)
  file(READ ${corpus}/${path} text)
  string(APPEND rows "{\"${path}\", R\"shipped(${text})shipped\"sv},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${corpus}/${path})
endforeach()
file(CONFIGURE OUTPUT shipped_files.inc CONTENT "@rows@" @ONLY)
set_property(SOURCE shipped_files.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
