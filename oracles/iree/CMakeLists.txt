ravel_library(oracle_iree DEPS ravel_cures ravel_reproducing TEST_DEPS ravel_bytecode_generator)

# Ravel compiles resumer.c where it runs, and puts it in reproducers, so the library holds its text.
file(READ resumer.c resumer_source)
file(CONFIGURE OUTPUT resumer.inc CONTENT "R\"c(@resumer_source@)c\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS resumer.c)
target_include_directories(ravel_oracle_iree PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
