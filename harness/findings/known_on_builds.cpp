#include "harness/findings/known_on_builds.h"

#include "oracles/triage/signature.h"

namespace ravel::harness {
namespace {

/// The share of the time limit that a reproducer of a hang gets. A reproducer is small, and every campaign would
/// otherwise wait out the whole limit.
constexpr double hang_time_factor = 0.2;

triage::Checker checker(Workers& workers, const oracles::Tools& tools) {
  return [&workers, tools](std::vector<triage::Attempt> attempts) {
    std::vector<Job> jobs;
    jobs.reserve(attempts.size());
    for (triage::Attempt& attempt : attempts)
      jobs.push_back({.selection = {std::move(attempt.choice), tools},
                      .input = std::move(attempt.input),
                      .time_factor = attempt.hangs ? hang_time_factor : 1,
                      .cures = std::move(attempt.cures)});
    std::vector<oracles::Cured> answers;
    for (Reply& reply : workers.run_all(std::move(jobs)))
      answers.push_back({std::move(reply.outcome), std::move(reply.applied)});
    return answers;
  };
}

} // namespace

triage::LiveIssues& KnownOnBuilds::on(const Workers& workers, const Selection& selection,
                                      const oracles::Release& release) {
  Selection build = selection;
  build.choice.settings =
      with_fallbacks(build.choice.settings, find_oracle(workers.registry(), build.choice.name).value()->settings);
  build = workers.what_to_open(std::move(build));
  for (auto& [earlier, live] : builds_)
    if (earlier == build)
      return live;
  return builds_.emplace_back(build, triage::LiveIssues(issues_, selection.choice, release, workers.registry())).second;
}

Result<const triage::LiveIssues*> KnownOnBuilds::replay(Workers& workers, const Selection& selection,
                                                        const oracles::Release& release) {
  triage::LiveIssues& live = on(workers, selection, release);
  RAVEL_TRY(live.replay(checker(workers, selection.tools)));
  return &live;
}

Result<triage::Classification> KnownOnBuilds::classify(Workers& workers, const Failure& failure) {
  const triage::Observed observed{{failure.selection.choice, failure.input}, failure.outcome};
  if (failure.on_baseline == OnBaseline::Passes)
    return triage::Classification{.rest = observed};
  RAVEL_LET(classified, triage::classify(on(workers, failure.selection, failure.release), observed,
                                         checker(workers, failure.selection.tools)));
  const auto repeats = [&] {
    return !find_oracle(workers.registry(), failure.selection.choice.name).value()->may_race ||
           !triage::is_wrong_code(failure.outcome) ||
           workers.run({.selection = failure.selection, .input = failure.input, .blame = oracles::Blame::Skip})
               .outcome.failed();
  };
  // A flaky failure can pass with any cure by chance, so a cure proves nothing for it.
  if (classified.by_cure && (failure.flaky || !repeats()))
    return triage::Classification{.resembles = {classified.known->issue->id}, .rest = observed};
  return std::move(classified);
}

Result<> KnownOnBuilds::check(Workers& workers, const std::string& issue) {
  const auto is_its = [&](const triage::LiveIssues::Entry& entry) { return entry.issue->id == issue; };
  Result<> sound;
  for (auto& [build, live] : builds_) {
    RAVEL_TRY(live.replay(checker(workers, build.tools), is_its));
    for (const triage::LiveIssues::Entry& entry : live.entries()) {
      if (is_its(entry) && entry.is(triage::Replay::State::Live))
        return {};
      if (is_its(entry) && entry.is(triage::Replay::State::Doubtful))
        sound = error("{}", entry.replay->doubt);
    }
  }
  return sound;
}

Failure with_observed(Failure failure, const triage::Observed& observed) {
  failure.selection.choice = observed.attempt.choice;
  failure.input = observed.attempt.input;
  failure.cures = observed.attempt.cures;
  failure.outcome = observed.outcome;
  return failure;
}

} // namespace ravel::harness
