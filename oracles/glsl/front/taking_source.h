#pragma once

#include "oracles/oracle.h"

namespace ravel::glsl {

/// The same oracle, which takes SPIR-V files, but if it is chosen it also takes GLSL. It is given the module that
/// glslang makes of that, and glslang is not under test.
oracles::OracleInfo taking_source(oracles::OracleInfo info);

} // namespace ravel::glsl
