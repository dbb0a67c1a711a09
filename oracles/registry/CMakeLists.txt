# register_oracle(NAME NEEDS): the library ravel_oracle_NAME defines NAME_oracle(), with `_` for `-`. If that library
# was not built, `ravel oracles` lists the oracle as missing, with what it needs.
macro(register_oracle name needs)
  string(REPLACE - _ identifier ${name})
  if(TARGET ravel_oracle_${identifier})
    list(APPEND built ravel_oracle_${identifier})
    string(APPEND rows "RAVEL_ORACLE(${identifier}_oracle)\n")
  else()
    string(APPEND rows "RAVEL_MISSING_ORACLE(\"${name}\", \"${needs}\")\n")
  endif()
endmacro()

set(llvm "LLVM 19 or later (Debian: llvm-22-dev)")
set(spirv_tools "SPIRV-Tools (Debian: spirv-tools)")
set(vulkan "the Vulkan loader and SPIRV-Tools (Debian: libvulkan-dev, spirv-tools)")

register_oracle(vm "")
register_oracle(structurizer "")
register_oracle(spirv-val "${spirv_tools}")
register_oracle(spirv-opt "${spirv_tools}")
register_oracle(vulkan "${vulkan}")
register_oracle(glsl "${spirv_tools}")
register_oracle(spirv-cross "${spirv_tools}")
register_oracle(naga "${spirv_tools}")
register_oracle(llvm-cfg "${llvm}")
register_oracle(amdgpu "${llvm}")
register_oracle(opencl "${llvm}")
register_oracle(llvm-spirv "${llvm} and ${spirv_tools}")
register_oracle(radv "${llvm}, ${spirv_tools} and Vulkan's headers (Debian: libvulkan-dev)")
register_oracle(llvm-coro "${llvm}")
register_oracle(iree "IREE (scripts/get iree)")

file(CONFIGURE OUTPUT registered.inc CONTENT "${rows}")
ravel_library(registry DEPS ravel_oracles ${built})
target_include_directories(ravel_registry PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Whatever links all the oracles has LLVM and a Vulkan driver in one process. Passes that are rebuilt from source,
# though, are meant to take the place of the library's.
if(NOT RAVEL_LLVM_SOURCE)
  target_link_options(ravel_registry INTERFACE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_property(TARGET ravel_registry PROPERTY INTERFACE_LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
