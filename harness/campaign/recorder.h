#pragma once

#include "harness/campaign/ledger.h"
#include "harness/campaign/opened.h"
#include "harness/findings/examiner.h"

namespace ravel::harness {

/// Enters checked cases in a ledger. A failure is put in a bucket and, if it is a sample, confirmed, reduced and filed.
class Recorder {
public:
  Recorder(Pool& pool, Examiner& examiner, Ledger& ledger, Path folder)
      : pool_(pool), examiner_(examiner), ledger_(ledger), folder_(std::move(folder)) {}

  /// Called when a finding is first seen, once its folder is whole on disk but before its case is counted.
  std::function<void(const Finding&)> on_finding;

  /// Each oracle's cases must come in rising order. False if the pool stopped before the case could be settled, which
  /// then is not counted. An error means that the run cannot go on.
  Result<bool> record(const Opened& oracle, uint64_t number, Reply reply, double seen_seconds);

  /// For a case that was checked, and that the run has no time to record. A failure is noted as unexamined, unless it
  /// looks like a known issue or like one that has been examined.
  void leave(const Opened& oracle, uint64_t number, Reply reply);

private:
  /// The reply as a failure, with its case, or with an `undecided` outcome if it should not be pursued.
  Failure failure_of(const Opened& oracle, uint64_t number, Reply reply);
  void note_unexamined(const Opened& oracle, uint64_t number, const Failure& failure);
  Result<> drop_provisional(const std::string& label, uint64_t number);
  Result<bool> triage(const Opened& oracle, uint64_t number, Failure& failure, double seen_seconds);
  Result<> file(Dossier dossier, FiledFinding filed);

  Pool& pool_;
  Examiner& examiner_;
  Ledger& ledger_;
  Path folder_;
};

} // namespace ravel::harness
