#pragma once

#include "oracles/oracle.h"

namespace ravel::glsl {

/// Wraps an oracle that takes SPIR-V files so that, if the user chooses it, it also takes GLSL. It is given the module
/// that glslang makes of the source, and glslang is not under test.
oracles::OracleInfo taking_source(oracles::OracleInfo info);

} // namespace ravel::glsl
