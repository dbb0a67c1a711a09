#pragma once

#include "harness/conformance/results.h"

namespace ravel::harness {

/// What a conformance run has found, for a terminal. `folder` is the run's, or empty.
std::string describe(const conformance::Results& results, const Path& folder, std::string_view program);

} // namespace ravel::harness
