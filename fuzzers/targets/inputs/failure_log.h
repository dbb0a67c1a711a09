#pragma once

// What a differential target and the `ravel` program say to each other. A user's binary may be of another version than
// their `ravel`, so things may be added to this protocol, but never changed.

#include "oracles/outcome.h"

namespace ravel::fuzzers {

/// With this flag, the target prints `target_greeting`, the oracle's name and its version, a line each.
constexpr std::string_view describe_flag = "--ravel-describe";
constexpr std::string_view target_greeting = "ravel fuzz target 1";
/// With this flag, the target prints the case that its standard input means.
constexpr std::string_view decode_flag = "--ravel-decode";
/// With this flag, the target checks its standard input, with no known issues. It exits with 0 for a pass, and
/// otherwise logs the outcome. Each `cure_flag` that follows names a cure to apply. Unless the target dies, it then
/// prints a line with `applied_heading` and the cures that did apply.
constexpr std::string_view check_flag = "--ravel-check";
constexpr std::string_view cure_flag = "--ravel-cure=";
constexpr std::string_view applied_heading = "applied:";

/// These two make the sections of a log. An outcome with no message is that of a crash, which the rest of the log
/// explains.
std::string outcome_section(const oracles::Outcome& outcome);
std::string case_section(std::string_view case_text);

/// The text of the last case in a log, less whatever a CI service has put in front of each line.
std::optional<std::string> logged_case(std::string_view log);
/// The outcome of a target that was run with `check_flag`.
oracles::Outcome logged_outcome(const Finished& finished);

} // namespace ravel::fuzzers
