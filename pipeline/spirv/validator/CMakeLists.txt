ravel_library(spirv_validator DEPS ravel_ir SPIRV-Headers::SPIRV-Headers TEST_DEPS ravel_spirv_emitter)
# The headers define spv::HasResultAndType only with this.
target_compile_definitions(ravel_spirv_validator PRIVATE SPV_ENABLE_UTILITY_CODE)
set_target_properties(ravel_spirv_validator PROPERTIES RAVEL_READS_BINARIES ON)

# The headers give their enumerators no names as text, so each enumeration becomes the rows of a table.
get_target_property(folders SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
find_path(SPIRV_UNIFIED_HEADERS GLSL.std.450.h HINTS ${folders} PATH_SUFFIXES spirv/unified1 REQUIRED)
file(READ ${SPIRV_UNIFIED_HEADERS}/spirv.hpp11 core)
file(READ ${SPIRV_UNIFIED_HEADERS}/GLSL.std.450.h glsl)
foreach(kind Op StorageClass Capability BuiltIn GLSLstd450)
  string(REGEX MATCH "enum (class )?${kind} [^}]*" body "${core}${glsl}")
  string(REGEX MATCHALL "[A-Za-z0-9_]+ = [0-9]+," rows "${body}")
  list(TRANSFORM rows REPLACE "^(GLSLstd450)?(.+) = ([0-9]+)," "{\\3, \"\\2\"},")
  list(JOIN rows "\n" table)
  file(CONFIGURE OUTPUT ${kind}.inc CONTENT "${table}\n" @ONLY)
endforeach()
target_include_directories(ravel_spirv_validator PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
