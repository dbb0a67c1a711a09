#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// A compute shader through glslang and spirv-opt, and then on the evaluator or a driver.
OracleInfo glsl_oracle();

} // namespace ravel::oracles
