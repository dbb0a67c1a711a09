#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// Checks the in-tree resume lowering and structurizer, with the interpreter and the in-tree validator.
OracleInfo structurizer_oracle();

} // namespace ravel::oracles
