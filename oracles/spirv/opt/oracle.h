#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// SPIRV-Tools' optimizer, judged by both validators and the SPIR-V evaluator.
OracleInfo spirv_opt_oracle();

} // namespace ravel::oracles
