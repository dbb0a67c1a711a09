#pragma once

#include "harness/campaign/recorder.h"
#include "harness/findings/examiner.h"

namespace ravel::harness {

/// One failure on its way from a campaign's check to the ledger. Each of its two steps runs as a task.
class Examination {
public:
  enum class Step : uint8_t {
    /// The failure is yet to be compared with the known issues, which takes a check or two.
    Classify,
    /// No known issue has claimed the failure, so it is to be reduced.
    Reduce,
    Done,
  };

  /// `first` is the reply of the check that failed. A failure that an earlier command left has none, and is checked
  /// again.
  Examination(CaseId id, std::optional<Reply> first, double seen_seconds);

  CaseId id() const { return id_; }
  Step step() const { return step_; }
  /// The length of the case's text, in bytes.
  size_t size() const { return failure_.input.bytes.size(); }
  /// The key that groups the failure with others like it. It is empty until the failure has been classified.
  const std::string& symptom() const { return symptom_; }
  /// Whether its reduction gave a finding that is neither known nor in the run already.
  bool found_new_cause() const { return found_new_cause_; }

  /// These run the two steps. One that is cut short stays to be done. An error means that the run cannot go on.
  Result<> classify(Workers& workers, Examiner examiner, Recorder& recorder);
  Result<> reduce(Workers& workers, Examiner examiner, Recorder& recorder, reducers::Width width);
  /// Settles the failure without reducing it, if a finding that is filed already is likely to have the same cause.
  Result<> try_as_hit(Recorder& recorder);

  /// Keeps the smallest failing case so far in the run's folder, or removes that file once the examination is done.
  Result<> save(const Path& run);

private:
  Path file(const Path& run) const;
  Result<> recover(Workers& workers, const Path& run);
  Result<> place(Workers& workers, Examiner& examiner, Recorder& recorder);
  Result<> finish(Recorder& recorder);

  CaseId id_;
  double seen_seconds_;
  Step step_ = Step::Classify;
  /// If the worker died, or the failure is from an earlier command, its input is empty until the case has been
  /// generated again.
  Failure failure_;
  bool checked_;
  triage::Classification classified_;
  std::string symptom_;
  std::set<std::string> ingredients_;
  /// The smallest failing case that a reduction has reached, with its `oracle` line.
  std::optional<ir::Case> smallest_;
  bool saved_ = false;
  bool found_new_cause_ = false;
};

} // namespace ravel::harness
