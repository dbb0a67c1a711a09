#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// IREE's VM compiler and runtime, through its own tools.
OracleInfo iree_oracle();

} // namespace ravel::oracles
