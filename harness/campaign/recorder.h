#pragma once

#include "harness/campaign/ledger.h"
#include "harness/campaign/opened.h"
#include "harness/findings/finding_folder.h"

namespace ravel::harness {

/// One of a campaign's cases.
struct CaseId {
  const Opened* oracle;
  uint64_t number;
};

/// Enters verdicts in a ledger, and files findings in the run's folder. It runs nothing.
class Recorder {
public:
  Recorder(Ledger& ledger, Path folder) : ledger_(ledger), folder_(std::move(folder)) {}

  const Ledger& ledger() const { return ledger_; }
  const Path& folder() const { return folder_; }

  /// Counts a case's first check. A failure is then unexamined, until it is settled.
  void count(CaseId id, const Reply& reply);
  /// Gives an examined failure its final verdict, and removes any provisional finding that was filed for it.
  Result<> settle(CaseId id, const Failure& failure);
  void add_triage_seconds(const Opened& oracle, double seconds) {
    ledger_.oracles[oracle.label].triage_seconds += seconds;
  }

  /// Whether a finding with this id is filed, and not provisional.
  bool has(const std::string& finding) const;
  /// Counts a failure as a hit of a new finding that is likely to have the same cause. Returns false if the failure
  /// should be reduced instead.
  bool count_as_hit(CaseId id, const Failure& failure, const std::string& symptom,
                    const std::set<std::string>& ingredients);
  /// Counts a failure for its finding, and writes that finding unless it is filed already or another has the same
  /// cause.
  Result<> file(CaseId id, const FindingFiles& files, double seen_seconds);
  /// Files the result of a reduction that was cut short, unless a finding with that id or a new one with that symptom
  /// is filed already.
  Result<> file_provisionally(CaseId id, const FindingFiles& files, double seen_seconds);

  /// Notes, in each finding's folder, the failures that have been counted for it since the last call.
  Result<> save_failures();

  bool has_fresh() const { return !fresh_.empty(); }
  /// The findings that were first filed since the last call.
  std::vector<Finding> take_fresh() { return std::exchange(fresh_, {}); }

private:
  void count_verdict(const Opened& oracle, const ir::Settings& settings, const oracles::Outcome& outcome);
  void note_failure(const std::string& finding, const Failure& failure);
  Result<> write(CaseId id, const FindingFiles& files, double seen_seconds, bool provisional);

  Ledger& ledger_;
  Path folder_;
  std::vector<Finding> fresh_;
  /// The digests of the failures that `save_failures` has yet to write, by their finding's id.
  std::map<std::string, std::set<std::string>> unsaved_failures_;
};

} // namespace ravel::harness
