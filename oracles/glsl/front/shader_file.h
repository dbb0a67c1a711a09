#pragma once

// A user's `.comp`. Nothing else says what it computes, so glslang's module of it is taken as the user's SPIR-V.

#include "oracles/glsl/front/glslang.h"
#include "oracles/spirv/tools/shader_run.h"

namespace ravel::glsl {

/// The request's file as a module. An outcome with `bad_input` has glslang's own message, with the file's name in it.
oracles::OrOutcome<std::string> compile_file(Glslang& glslang, const oracles::Request& request);

/// A copy of the request whose input is the module that `compile_file` gives.
Result<oracles::Request> module_request(Glslang& glslang, const oracles::Request& request);

} // namespace ravel::glsl
