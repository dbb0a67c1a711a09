#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// LLVM's AMDGPU pipelines and backend, judged by running their machine code on the in-tree emulator.
OracleInfo amdgpu_oracle();

} // namespace ravel::oracles
