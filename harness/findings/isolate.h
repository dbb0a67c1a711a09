#pragma once

#include "harness/findings/finding.h"
#include "harness/workers/workers.h"

namespace ravel::harness {

/// Turns a reduced case into a file in the target's own language that holds only what the failure needs: the leanest
/// form that still fails, shrunk by that language's reducer, and tidied.
///
/// Each step must stay valid and defined, keep the blame, and fail on none of `right_builds`, where the case passes.
/// That keeps it from turning into another bug. It returns nothing if no form does all that.
std::optional<Failure> isolate(Workers& workers, const Failure& reduced, std::span<const oracles::Tools> right_builds);

} // namespace ravel::harness
