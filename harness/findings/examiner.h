#pragma once

#include "harness/findings/finding_folder.h"
#include "harness/findings/known_on_builds.h"
#include "harness/workers/builds.h"
#include "reducers/reduce.h"

namespace ravel::harness {

struct ReduceOptions {
  reducers::Width width = reducers::fixed_width(1);
  /// This is called with each smaller case that still fails.
  std::function<void(const ir::Case&)> on_progress;
  /// Gives up on a case that stays large, as one that must spill does, so that it does not hold up a campaign.
  bool limit_work = false;
  /// What an earlier reduction had got to. It is taken up if it still fails alike.
  std::optional<ir::Case> head_start;
};

/// Takes a failure to a finding. Its steps are `compare_and_classify`, then `known_finding` or `reduce`, and
/// `complete`. Each task has an examiner of its own, and all share what is known of the builds.
class Examiner {
public:
  /// A failure that passes on the baseline's tools is a regression. It stays one while it is reduced.
  Examiner(Workers& workers, KnownOnBuilds& known, std::optional<oracles::Tools> baseline = {})
      : workers_(workers), known_(known), baseline_(std::move(baseline)), builds_(workers) {}
  Examiner(Workers& workers, const Examiner& other)
      : workers_(workers), known_(other.known_), baseline_(other.baseline_), builds_(workers, other.builds_) {}

  /// Classifies a failure, and sets its `on_baseline` if there is a baseline.
  Result<triage::Classification> compare_and_classify(Failure& failure);
  Result<triage::Classification> classify(const Failure& failure) { return known_.classify(workers_, failure); }

  /// Makes the finding for a failure that an issue has claimed. It shows that issue's reproducer, if that is for the
  /// same oracle.
  FindingFiles known_finding(const Failure& failure, const triage::LiveIssues::Entry& claimant) const;
  /// Reduces the case of a confirmed failure, and classifies the result. Any other input is taken as it is.
  Result<FindingFiles> reduce(const Failure& failure, const triage::Classification& classified,
                              const ReduceOptions& options);
  /// Classifies a failure that has been reduced by other means. Once the workers are stopping, it keeps the original's
  /// classification.
  Result<FindingFiles> conclude(const Failure& original, const triage::Classification& classified,
                                const Failure& reduced);

  /// Which findings get their trials, a finished reproducer and its evidence, and are tried from source. That takes
  /// some seconds.
  enum class Prove : uint8_t { IfNew, Always };
  /// Adds the title, the build and a reproducer, even once the workers are stopping.
  void complete(FindingFiles& files, Prove prove = Prove::IfNew);

private:
  struct Shrunk {
    /// The reduced case's failure, which is absent if that case does not fail by itself.
    std::optional<Failure> failure;
    reducers::Reduction reduction;
  };
  void compare_with_baseline(Failure& failure);
  Shrunk shrink_and_confirm(const Failure& failure, const ReduceOptions& options);

  Workers& workers_;
  KnownOnBuilds& known_;
  std::optional<oracles::Tools> baseline_;
  Builds builds_;
};

} // namespace ravel::harness
