#pragma once

#include "harness/findings/dossier.h"
#include "harness/findings/trials.h"
#include "harness/workers/builds.h"
#include "oracles/triage/known_issues.h"
#include "reducers/reduce.h"

namespace ravel::harness {

/// The signature that a failure has if it is fully reduced.
std::string signature_of(const Failure& failure, Registry registry);

/// Takes a confirmed failure to a finding.
class Examiner {
public:
  struct Options {
    std::vector<triage::KnownIssue> known;
    /// A failure that passes on these tools is a regression. It stays one while it is reduced, and is never known.
    std::optional<oracles::Tools> baseline;
    reducers::Width width = reducers::fixed_width(1);
    std::function<void(const ir::Case&)> on_progress;
    /// Gives up on a case that stays large, as one that must spill does, so that it does not hold up a campaign. Nor is
    /// a case reduced if its message alone makes it a known issue.
    bool frugal = false;
  };

  Examiner(Pool& pool, Options options) : pool_(pool), options_(std::move(options)), trials_(pool), builds_(pool) {}

  bool has_baseline() const { return options_.baseline.has_value(); }
  /// Sets `on_baseline`, if there is a baseline.
  void compare_with_baseline(Failure& failure);

  /// What can be told of a failure without reducing it.
  struct Bucket {
    std::string key;
    /// Whether the symptom and shapes are those of a known issue.
    bool looks_known = false;
  };
  Bucket bucket(const Failure& failure) const;

  /// Reduces a case. Any other input is taken as it is.
  Dossier examine(const Failure& failure);
  /// Names a failure that has been reduced by other means.
  Dossier conclude(const Failure& original, const Failure& reduced) const;
  /// Adds the reproducer and the build, and for a new finding the trials elsewhere. Only the trials are left out once
  /// the pool is stopping.
  void complete(Dossier& dossier);

private:
  /// For a failure whose message alone makes it a known issue: a finding with that issue's reproducer as its case.
  std::optional<Dossier> borrow_reproducer(const Failure& failure);
  /// The ids of the known issues that match, given the input's traits and, once it is reduced, its signature.
  std::vector<std::string> matching(const Failure& failure, const triage::Traits& traits,
                                    std::string_view signature = {}) const;

  Pool& pool_;
  Options options_;
  Trials trials_;
  Builds builds_;
};

} // namespace ravel::harness
