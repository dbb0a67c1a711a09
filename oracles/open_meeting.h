#pragma once

#include "oracles/outcome.h"

// LLVM IR does not say in which iteration of a cycle lanes meet, so a pass may merge two loops and change a wave op's
// result. What is compiled from such IR cannot be held to the case's traces.

namespace ravel::oracles {

inline Outcome open_meeting(std::string detail) {
  Outcome outcome = undecided("the result depends on which lanes meet in a cycle", std::move(detail));
  outcome.facts.open_meeting = true;
  return outcome;
}

/// Whether the evaluation of some IR excuses a later failure, because the IR leaves open which lanes meet. A compiler's
/// crash, invalid output or timeout is never excused.
inline bool leaves_meeting_open(const Outcome& evaluation, const Outcome& failure) {
  return evaluation.facts.open_meeting && failure.kind != Kind::Crash && failure.kind != Kind::InvalidOutput &&
         !failure.timed_out;
}

} // namespace ravel::oracles
