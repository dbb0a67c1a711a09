#pragma once

#include "harness/workers/job.h"

namespace ravel::harness {

/// The user's own predicate as an oracle, so that workers run it in parallel and within limits. An input fails when the
/// shell command, given its path as a last argument, exits with 0.
///
/// The command is given the case itself, or if `maker` is set, the form that this oracle makes of it.
oracles::OracleInfo user_test_oracle(std::string command, uint32_t cpu_seconds, std::string form,
                                     const oracles::OracleInfo* maker, ir::Settings maker_settings);

} // namespace ravel::harness
