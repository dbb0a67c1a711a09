#pragma once

#include "harness/findings/finding.h"
#include "harness/workers/workers.h"

namespace ravel::harness {

/// The job that checks a failure again.
Job replay(const Failure& failure);

/// Checks a failure again, alone, in fresh workers and with more time, and updates its outcome to what they saw.
/// If none of them fails, the outcome is no longer a fault: a slow case gets its real verdict, and anything else, a
/// stall too, is `undecided`.
void confirm(Workers& workers, Failure& failure);

OnBaseline compare_outcomes(const oracles::Outcome& failure, const oracles::Outcome& on_baseline);

/// `tools` with the baseline's folder in place of each tool that it holds.
Result<oracles::Tools> with_baseline(oracles::Tools tools, const Path& baseline, Registry registry);

} // namespace ravel::harness
