#pragma once

#include "harness/findings/finding.h"
#include "oracles/triage/outcome_json.h"

namespace ravel::harness {

Json tools_json(const oracles::Tools& tools);
oracles::Tools read_tools(const Json& in);

void to_json(Json& out, const Finding& finding);
void from_json(const Json& in, Finding& finding);

/// Reads one of Ravel's JSON files through `convert`. A file that is damaged or from a newer format is an error.
Result<> read_results(const Path& file, const std::function<void(const Json&)>& convert);

} // namespace ravel::harness
