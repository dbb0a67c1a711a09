#pragma once

#include "harness/conformance/results.h"

namespace ravel::harness::conformance {

/// Writes the run's failures into a list of known issues, with an entry for each oracle and symptom, and marks the new
/// ones as known. The file need not exist.
///
/// Ravel owns only the part of the file below a line that it adds. There, a test that the run decided is brought up to
/// date, and any other stays as it was. So do comments.
Result<> update_expectations(const Path& file, Results& results);

} // namespace ravel::harness::conformance
