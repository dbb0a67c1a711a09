#pragma once

#include "harness/conformance/results.h"
#include "harness/conformance/suite.h"
#include "harness/findings/known_on_builds.h"

namespace ravel::harness::conformance {

struct RunOptions {
  const triage::KnownList& list;
  KnownOnBuilds& known;
  /// Where findings are filed, if anywhere.
  std::optional<Path> folder;
  /// This is called often, with a few words on how far the run is.
  std::function<void(std::string_view)> on_progress;
};

/// Runs each configuration that is present, and adds its version and tests to `results`. The others are listed as
/// missing. After an interruption, `results` has the tests that were settled, and is not `completed`.
Result<> run_suite(Pool& pool, const Suite& suite, const RunOptions& options, Results& results);

/// The least percentages of tests that must be decided.
struct LeastDecided {
  /// This counts only the tests that a configuration did not skip.
  uint32_t of_tried;
  /// This counts all of an oracle's tests, its skips included.
  uint32_t of_all;
};
/// Says where too few tests were decided, and why.
std::vector<std::string> shortfalls(const Results& results, LeastDecided least);

} // namespace ravel::harness::conformance
