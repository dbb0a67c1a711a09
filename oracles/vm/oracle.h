#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// The in-tree bytecode compiler, verifier and VM. It checks cases and `.rvb` files.
OracleInfo vm_oracle();

} // namespace ravel::oracles
