#pragma once

#include "oracles/outcome.h"

namespace ravel::fuzzers {

/// Logs a failure, and traps under two stack frames whose names follow from its oracle, kind and blame.
[[noreturn]] void report_failure(std::string_view oracle, const oracles::Outcome& outcome, std::string_view case_text);

/// While one lives, a crash logs the case and the pass that was running, and then takes its course. A call of `exit`,
/// which ends LLVM's fatal errors and which AFL++ would not notice, becomes a reported failure.
class LastWords {
public:
  /// Both must outlive it.
  LastWords(std::string_view oracle, std::string_view case_text);
  LastWords(const LastWords&) = delete;
  ~LastWords();
};

} // namespace ravel::fuzzers
