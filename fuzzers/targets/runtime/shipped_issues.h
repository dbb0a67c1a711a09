#pragma once

#include "fuzzers/targets/runtime/replays.h"
#include "oracles/triage/classify.h"

namespace ravel::fuzzers {

/// The known issues of a fuzz target, as far as they show on the libraries that are linked.
class ShippedIssues {
public:
  /// Runs each reproducer once, to learn which of them end their process on this build. The rest of an issue's replay
  /// waits until a failure resembles it. The oracles must outlive this. `read` gives `known-issues.toml` and its cases.
  ShippedIssues(LinkedOracles& linked, triage::LiveIssues::Reader read, Replays earlier);
  ShippedIssues(const ShippedIssues&) = delete;

  /// Finishes every issue's replay now.
  const Replays& replay_all();

  /// What it takes to check a case without dying of a known issue.
  struct Precautions {
    std::vector<std::string> cures;
    /// Whether the case may meet a fatal issue that is not cured beforehand, and so must be tried in a child first.
    bool try_apart = false;
  };
  Precautions precautions(const ir::Case& subject) const;

  struct Examined {
    triage::Classification found;
    /// Whether a check that might have shown the failure to be a known issue ran out of time, or was undecided.
    bool is_open = false;
  };
  /// Classifies a failure as a campaign does, except that nothing is reduced.
  Examined examine(const triage::Observed& failure);

private:
  /// A symptom whose reproducer ends its process. Its cure is empty unless cases are to get it beforehand.
  struct Fatal {
    triage::Symptom symptom;
    /// The settings of that reproducer.
    ir::Settings settings;
  };

  void find_fatal();
  void reopen_issues();
  /// Makes the function with which triage checks its attempts. Those on the `failing` input, if there is one, are run
  /// afresh. All others are replays, whose answers are stored.
  triage::Checker checker(const triage::Attempt* failing);
  bool may_meet(const Fatal& fatal, const ir::Case& subject) const;

  LinkedOracles& linked_;
  triage::LiveIssues::Reader read_;
  triage::KnownList list_;
  Replays replays_;
  std::optional<triage::LiveIssues> live_;
  std::vector<Fatal> fatal_;
  bool was_cut_short_ = false;
  bool cure_was_undecided_ = false;
};

} // namespace ravel::fuzzers
