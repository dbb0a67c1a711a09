#pragma once

#include "fuzzers/targets/inputs/codec.h"
#include "fuzzers/targets/runtime/report.h"
#include "fuzzers/targets/runtime/shipped_issues.h"

namespace ravel::fuzzers {

/// Each differential target defines this. The first oracle is the one that the target checks. Any others are there only
/// to replay known issues.
std::vector<oracles::OracleInfo> fuzzed_oracles();

/// One oracle, checking a fuzzer's inputs in this process.
class Differential {
public:
  struct Options {
    /// Reads the known issues. Without a reader, known issues stop the target too.
    triage::LiveIssues::Reader read_known;
    Replays replays;
    /// Without this, a fatal error is reported without its message.
    Rerun rerun;
    /// The time allowed for an input that fails, including the examination of the failure. libFuzzer allows 25 s, and
    /// ClusterFuzz gives all of a target's timeouts one crash state, so a failure that ran into that limit would hide
    /// the compiler's hangs.
    double failure_seconds = 22;
  };
  Differential(std::vector<oracles::OracleInfo> infos, Options options);

  const oracles::OracleInfo& info() const { return linked_.info(); }
  std::string version() const { return linked_.oracle().version(); }
  const Codec& codec() const { return codec_; }

  /// Checks an input with these cures, and finds its blame. Bytes that mean no case are `skipped`.
  oracles::Cured check(std::string_view bytes, std::vector<std::string> cures);

  /// Replays all the known issues, and returns the results, so that a later start need not replay them. The options
  /// must have had `read_known`.
  const Replays& replay_known() { return known_->replay_all(); }

  /// Replays the known issues, and checks a trivial case under many settings. What is set up at its first use then
  /// shows in no input's coverage.
  void warm_up();

  /// Aborts on a failure that is new. Returns whether the input is worth keeping in a corpus.
  bool fuzz(std::string_view bytes);

private:
  oracles::Cured check_here(const triage::Attempt& attempt, oracles::Blame blame);
  oracles::Outcome first_outcome(const triage::Attempt& attempt, bool try_apart);
  void stop_if_new(triage::Observed failure);

  LinkedOracles linked_;
  Rerun rerun_;
  double failure_seconds_;
  uint32_t open_in_a_row_ = 0;
  std::unique_ptr<ShippedIssues> known_;
  Codec codec_;
};

} // namespace ravel::fuzzers
