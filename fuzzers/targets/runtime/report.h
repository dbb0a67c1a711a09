#pragma once

#include "oracles/triage/live_issues.h"

namespace ravel::fuzzers {

/// Logs a failure and its case, ends the log with the crash state of this signature, and traps.
[[noreturn]] void report_failure(const triage::Observed& failure, std::string_view signature);

/// Whether a crash is identified by where it happened, as a bad access is, and not by a message.
bool is_told_by_stack(const oracles::Outcome& crash);

/// Checks a case with some cures in a fresh process, and says how that ended.
using Rerun = std::function<oracles::Outcome(const std::string& case_text, std::span<const std::string> cures)>;

/// While an object of this class lives, a crash logs the case and the pass that was running, and then takes its course.
///
/// A fatal error or an assertion also gets the crash state of its signature. Its message has gone to standard error,
/// which cannot be read back, so the case is rerun for it. A call of `exit`, which ends some of LLVM's fatal errors and
/// which AFL++ would not notice, becomes a trap.
class LastWords {
public:
  /// The attempt and `rerun` must outlive this object. `rerun` may be empty.
  LastWords(std::string project, const triage::Attempt& attempt, const Rerun& rerun);
  LastWords(const LastWords&) = delete;
  ~LastWords();
};

} // namespace ravel::fuzzers
