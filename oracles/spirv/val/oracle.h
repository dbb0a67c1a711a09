#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// Checks that SPIRV-Tools' validator and the in-tree one agree on a module's control flow.
OracleInfo spirv_val_oracle();

} // namespace ravel::oracles
