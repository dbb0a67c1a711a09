#include "harness/findings/proof.h"

#include "harness/findings/isolate.h"
#include "harness/findings/trials.h"
#include "oracles/reproducing/script.h"

#include <algorithm>

namespace ravel::harness {
namespace {

/// A reproducer's job runs its commands, and may compile a dozen times.
constexpr double reproducing_time_factor = 3;

Failure reduced_failure(const FindingFiles& files) {
  const Finding& finding = files.finding;
  return {.selection = finding.selection,
          .version = finding.version,
          .input = files.reduced,
          .outcome = finding.outcome,
          .release = files.original.release};
}

std::vector<Variation> that_pass(std::span<const Variation> variations, std::span<const Trial> trials) {
  std::vector<Variation> passing;
  for (size_t n = 0; n < trials.size(); ++n)
    if (trials[n].result == "pass")
      passing.push_back(variations[n]);
  return passing;
}

std::vector<oracles::Contrast> contrasts_for(Workers& workers, const FindingFiles& files, const Failure& shown,
                                             std::span<const Variation> passing) {
  const oracles::OracleInfo& info = *find_oracle(workers.registry(), shown.selection.choice.name).value();
  if (!info.shows_contrasts || !shows_in_running(shown.outcome))
    return {};
  std::vector<oracles::Contrast> contrasts = find_contrasts(workers, shown, passing);
  if (contrasts.empty() && files.passing) {
    Failure twin = reduced_failure(files);
    twin.input = *files.passing;
    contrasts = find_contrasts(workers, twin, std::array{Variation{"the nearest other program that passes"}});
    contrasts.resize(std::min<size_t>(contrasts.size(), 1));
  }
  return contrasts;
}

} // namespace

void add_proof(Workers& workers, FindingFiles& files) {
  Finding& finding = files.finding;
  const Failure reduced = reduced_failure(files);
  // A hang gets no trials, since each would cost its whole limit.
  const bool tries = !finding.outcome.timed_out;
  const std::vector<Variation> builds = tries ? other_builds(workers, reduced) : std::vector<Variation>();
  finding.trials = run_trials(workers, reduced, builds);
  if (tries && !finding.flaky)
    finding.cured_by = try_cures(workers, reduced);

  std::vector<oracles::Tools> right_builds;
  for (const Variation& variation : that_pass(builds, finding.trials))
    right_builds.push_back(*variation.build);
  const bool isolates =
      files.reduced.format == oracles::Format::Case && !finding.flaky && reduced.selection.tools.fuzzer.empty();
  const std::optional<Failure> isolated = isolates ? isolate(workers, reduced, right_builds) : std::nullopt;
  const Failure& shown = isolated ? *isolated : reduced;

  // A setting that reaches the compiler is varied on the reproducer. One that only changes how a case is written out is
  // varied on the case.
  std::vector<Variation> for_reproducer = isolated ? builds : std::vector<Variation>();
  std::vector<Variation> for_case;
  if (tries)
    for (Variation& variation : other_settings(workers.registry(), reduced.selection.choice))
      (variation.only_for_cases ? for_case : for_reproducer).push_back(std::move(variation));
  files.shown_trials = run_trials(workers, shown, for_reproducer);
  if (!isolated && !workers.stopping()) {
    for_reproducer.insert(for_reproducer.begin(), builds.begin(), builds.end());
    files.shown_trials.insert(files.shown_trials.begin(), finding.trials.begin(), finding.trials.end());
  }
  std::ranges::remove_copy_if(files.shown_trials, std::back_inserter(finding.trials), &Trial::other_release);
  std::ranges::copy(run_trials(workers, reduced, for_case), std::back_inserter(finding.trials));

  const auto contrasts = contrasts_for(workers, files, shown, that_pass(for_reproducer, files.shown_trials));
  files.reproducer = workers
                         .run({.task = Job::Task::Reproduce,
                               .selection = shown.selection,
                               .input = shown.input,
                               .time_factor = reproducing_time_factor,
                               .circumstances = {shown.outcome, contrasts, true, isolated.has_value()}})
                         .reproducer;
  files.intermediates = workers
                            .run({.task = Job::Task::Intermediates,
                                  .selection = reduced.selection,
                                  .input = reduced.input,
                                  .circumstances = {reduced.outcome}})
                            .intermediates;
  if (!files.reproducer)
    return;
  files.shown = shown.outcome;
  if (auto opinion = tries ? second_opinion(workers, reduced) : std::nullopt)
    files.reproducer->exhibits.insert(files.reproducer->exhibits.begin(), *std::move(opinion));
}

} // namespace ravel::harness
