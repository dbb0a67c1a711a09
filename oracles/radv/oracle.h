#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// Mesa's RADV and ACO with no GPU, judged by the emulator.
OracleInfo radv_oracle();

} // namespace ravel::oracles
