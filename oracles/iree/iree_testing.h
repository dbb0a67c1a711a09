#pragma once

#include "oracles/oracle.h"

namespace ravel::iree::testing {

/// Tests and benchmarks run from the repository's root.
inline oracles::Tools installed_tools() { return {.optional_targets = ".targets"}; }

} // namespace ravel::iree::testing
