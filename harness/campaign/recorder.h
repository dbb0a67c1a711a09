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

private:
  Result<bool> triage(const Opened& oracle, uint64_t number, Failure& failure, double seen_seconds);
  Result<> file(Dossier dossier, FiledFinding filed);

  Pool& pool_;
  Examiner& examiner_;
  Ledger& ledger_;
  Path folder_;
};

} // namespace ravel::harness
