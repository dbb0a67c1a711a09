#pragma once

#include "harness/campaign/examination.h"
#include "harness/workers/task.h"

#include <list>

namespace ravel::harness {

/// A campaign's failures that are yet to be examined. It works on several side by side, and never waits for one.
///
/// Classification is quick and goes first. Of the failures that no known issue claims, the smallest is reduced first.
/// Only one failure with each symptom is reduced at a time, since its finding may settle the others.
class TriageQueue {
public:
  TriageQueue(Pool& pool, const Examiner& examiner, Recorder& recorder)
      : pool_(pool), examiner_(examiner), recorder_(recorder) {}

  void add(Examination examination) { waiting_.push_back(std::move(examination)); }
  size_t size() const { return waiting_.size() + running_.size(); }
  /// Whether a task is under way.
  bool busy() const { return !running_.empty(); }
  /// What is being reduced, as in `reducing amdgpu case 7`. It is empty if nothing is.
  std::string activity() const;
  /// How long workers have been busy with failures since the last call.
  double take_seconds() { return std::exchange(seconds_, 0); }
  /// The time of the steps that have ended for an oracle since the last call, which counts against its share of the
  /// campaign. A reduction that found a new cause is left out, or the oracle that finds most would be run least.
  double take_charge(const Opened& oracle) { return std::exchange(charges_[&oracle], 0); }

  /// Runs each task whose jobs have been answered, and starts others.
  Result<> advance();
  /// From now on, reductions wind up and none is started.
  void stop_reducing();
  /// Winds up every task. The pool must have abandoned its jobs.
  Result<> stop();
  /// Writes the cases of the failures that are still in the queue into the run's folder.
  Result<> save();

private:
  using Examinations = std::list<Examination>;
  struct Running {
    /// The one examination that the task works on. It is in a list so that it can be spliced from and to `waiting_`.
    Examinations own;
    Examination::Step step;
    Result<> result;
    std::optional<Task> task;
    double seconds = 0;
  };

  size_t count_running(Examination::Step step) const;
  Result<bool> collect();
  Result<> settle_hits();
  bool start_next();

  Pool& pool_;
  const Examiner& examiner_;
  Recorder& recorder_;
  Examinations waiting_;
  std::list<Running> running_;
  double seconds_ = 0;
  std::map<const Opened*, double> charges_;
  bool reduces_ = true;
  bool stopped_ = false;
};

} // namespace ravel::harness
