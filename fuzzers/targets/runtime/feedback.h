#pragma once

#include "oracles/oracle.h"

namespace ravel::fuzzers {

/// From here on, `note_feature` records what it is told.
void collect_features();
/// Notes the shapes of a case, the form of each block in its graphs, and each setting.
void note_request(const oracles::Request& request);
/// Shows the engine each feature noted since the last call, as coverage.
void publish_features();

} // namespace ravel::fuzzers
