#pragma once

#include "harness/commands/oracle_options.h"

namespace ravel::harness {

/// `ravel known report`: writes the folder of a finding for one known issue, to `out` or else to a new folder.
Result<Exit> report_known_issue(const std::string& id, const Path& out, const OracleOptions& oracles,
                                const TriageOptions& triage, const Invocation& invocation);

} // namespace ravel::harness
