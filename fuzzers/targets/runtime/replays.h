#pragma once

#include "fuzzers/targets/runtime/linked_oracles.h"
#include "support/json.h"

namespace ravel::fuzzers {

/// How the cases of the known issues fared on this build.
///
/// An instrumented compiler takes a minute over them, and ClusterFuzz starts a target many times for each crash. So a
/// build script may append the results to the target's own file, where they cannot outlive the code that they describe.
class Replays {
public:
  /// Reads the replays that `as_trailer` has left at the end of a file, if there are any.
  static Replays at_end_of(const Path& file);
  std::string as_trailer() const;

  /// Checks an attempt in a child, unless its answer is already stored here.
  ChildCheck check(LinkedOracles& linked, const triage::Attempt& attempt, oracles::Blame blame);

private:
  Json answers_ = Json::object();
};

} // namespace ravel::fuzzers
