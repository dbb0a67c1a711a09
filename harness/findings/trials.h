#pragma once

#include "harness/findings/finding.h"
#include "harness/workers/workers.h"

namespace ravel::harness {

/// A check with one thing changed.
struct Variation {
  /// What is changed, as in `cpu=gfx900` or `LLVM 19.1.7`.
  std::string change;
  std::optional<oracles::Tools> build;
  ir::Settings settings;
  /// Whether the variation changes only how a case is written out.
  bool only_for_cases = false;

  Selection of(Selection selection) const;
};

/// Every other installed version and driver: Debian's LLVM releases, and what `scripts/get` has fetched.
std::vector<Variation> other_builds(Workers& workers, const Failure& failure);
/// Each other value of each setting, one at a time.
std::vector<Variation> other_settings(Registry registry, const ir::OracleChoice& choice);

/// Checks the failure's input under each variation. It returns a trial for each, or none at all once the workers are
/// stopping.
std::vector<Trial> run_trials(Workers& workers, const Failure& failure, std::span<const Variation> variations);

/// Those of the oracle's cures that make a reduced input pass.
std::set<std::string> try_cures(Workers& workers, const Failure& failure);

/// The compiler's output for each of the variations that passes, and for each of the oracle's cures that makes it pass.
std::vector<oracles::Contrast> find_contrasts(Workers& workers, const Failure& failure,
                                              std::span<const Variation> variations);

/// What the oracles of the failure's `SecondOpinion` say of its input, if it has one.
std::optional<oracles::Exhibit> second_opinion(Workers& workers, const Failure& failure);

} // namespace ravel::harness
