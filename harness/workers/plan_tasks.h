#pragma once

#include "harness/workers/job.h"

namespace ravel::harness {

/// Does one of the tasks that work on an input's plan, and fills in its share of the reply.
void do_plan_task(oracles::Oracle& oracle, const oracles::OracleInfo& info, const Job& job,
                  const oracles::Request& request, Reply& reply);

} // namespace ravel::harness
