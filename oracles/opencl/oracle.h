#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// OpenCL C through Clang's default pipeline for AMDGPU, judged by running its machine code on the in-tree emulator.
OracleInfo opencl_oracle();

} // namespace ravel::oracles
