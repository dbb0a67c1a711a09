#pragma once

#include "fuzzers/targets/runtime/in_child.h"
#include "oracles/triage/live_issues.h"

namespace ravel::fuzzers {

/// The oracles of one fuzz target, open on the libraries that it links.
class LinkedOracles {
public:
  /// The first oracle is the one that the target checks.
  explicit LinkedOracles(std::vector<oracles::OracleInfo> infos);

  oracles::Registry registry() const { return infos_; }
  const oracles::OracleInfo& info() const { return infos_[0]; }
  oracles::Oracle& oracle() const { return *opened_[0]; }

  /// With `Optional`, an attempt is checked even if its cures change nothing.
  enum class Cures : uint8_t { Required, Optional };

  /// Checks in this process, where the engine sees the coverage.
  oracles::Cured check_here(const triage::Attempt& attempt, oracles::Blame blame, Cures cures) const;
  /// Checks in a child, so that a crash is survived. Past the deadline, the outcome is `undecided`.
  ChildCheck check_apart(const triage::Attempt& attempt, oracles::Blame blame, Cures cures);

  /// Sets the deadline, as a time of `wall_seconds`, or lifts it.
  void set_deadline(std::optional<double> deadline);
  /// Whether a check has run into the deadline since that was set.
  bool ran_out_of_time() const { return ran_out_of_time_; }

private:
  std::vector<oracles::OracleInfo> infos_;
  std::vector<std::unique_ptr<oracles::Oracle>> opened_;
  std::optional<double> deadline_;
  bool ran_out_of_time_ = false;
};

} // namespace ravel::fuzzers
