#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// Every oracle. One that this build lacks has no summary or settings, and its `open` says what the build needs.
std::vector<OracleInfo> registered_oracles();

} // namespace ravel::oracles
