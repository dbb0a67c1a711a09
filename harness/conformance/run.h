#pragma once

#include "harness/conformance/results.h"
#include "harness/conformance/suite.h"
#include "oracles/triage/known_issues.h"

namespace ravel::harness::conformance {

struct RunOptions {
  std::vector<triage::KnownIssue> known;
  /// Where findings are filed, if anywhere.
  std::optional<Path> folder;
  /// Called often, with a few words on how far the run is.
  std::function<void(std::string_view)> on_progress;
};

/// Why a selection cannot be used, if so: its oracle or device is absent, or it refuses the settings.
std::optional<std::string> why_unusable(Pool& pool, const Selection& selection);

/// Runs each configuration that is present, and adds its version and tests to `results`. The others are listed as
/// missing. After an interruption, `results` has the tests that were settled, and is not `completed`.
Result<> run_suite(Pool& pool, const Suite& suite, const RunOptions& options, Results& results);

/// Says where too few tests were decided: a configuration that left more undecided than `min_percent` allows, or an
/// oracle that skipped so many. Skips count only if `count_skips`.
std::vector<std::string> shortfalls(const Results& results, uint32_t min_percent, bool count_skips);

} // namespace ravel::harness::conformance
