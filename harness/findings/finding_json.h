#pragma once

#include "harness/findings/finding.h"
#include "harness/json.h"

namespace ravel::harness {

/// The verdict and, as far as they apply, the kind, blame, message, detail and lane.
Json outcome_json(const oracles::Outcome& outcome);

void to_json(Json& out, const Finding& finding);
void from_json(const Json& in, Finding& finding);

/// Reads one of Ravel's JSON files through `convert`. A file that is damaged or from a newer format is an error.
Result<> read_results(const Path& file, const std::function<void(const Json&)>& convert);

} // namespace ravel::harness
