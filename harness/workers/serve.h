#pragma once

#include "harness/workers/job.h"
#include "support/descriptor.h"

namespace ravel::harness {

/// Makes case number `number` of a campaign, with all its settings. It runs in the worker.
using CaseMaker = std::function<oracles::Request(oracles::Oracle&, const oracles::OracleInfo&,
                                                 const ir::Settings& given, uint64_t number)>;

struct Service {
  Registry registry;
  CaseMaker make_case;
  /// The CPU time that a small case may take. A larger one gets more, in proportion to its size.
  double timeout_seconds = 10;
};

/// A worker's life: answers jobs, all for one oracle and one set of tools, until the socket closes.
/// A job that runs out of CPU time ends the process with SIGPROF.
void serve(const Descriptor& socket, const Service& service);

} // namespace ravel::harness
