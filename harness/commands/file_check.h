#pragma once

#include "harness/commands/checked.h"
#include "harness/commands/loaded.h"
#include "harness/workers/builds.h"

namespace ravel::harness {

/// What the options of `ravel check` ask for each file.
struct CheckTerms {
  const OracleOptions& oracles;
  std::optional<oracles::Tools> baseline;
  /// If this is not empty, a failure with another symptom is `undecided`.
  std::string symptom;
};

/// Checks a file with each oracle that applies, and confirms its failures. It does not classify them.
Result<FileResults> check_file(Workers& workers, const Builds& builds, const CheckTerms& terms, const std::string& file,
                               const Loaded& loaded);

} // namespace ravel::harness
