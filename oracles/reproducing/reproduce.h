#pragma once

#include "oracles/oracle.h"

namespace ravel::oracles {

/// A plan's reproducer, with the note that replays it. If the circumstances are `thorough`, its commands are run too.
OrOutcome<Reproducer> reproduce(const Plan& plan, const OracleInfo& info, const Request& request,
                                const Circumstances& circumstances);

} // namespace ravel::oracles
