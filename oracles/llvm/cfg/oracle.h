#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// Checks LLVM's control-flow passes, with LLVM's verifier, each pass's promise and the poison-aware evaluator.
OracleInfo llvm_cfg_oracle();

} // namespace ravel::oracles
