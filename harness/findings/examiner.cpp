#include "harness/findings/examiner.h"

#include "harness/findings/confirm.h"
#include "harness/findings/from_source.h"
#include "harness/findings/grouping.h"
#include "harness/findings/proof.h"
#include "harness/findings/shrink.h"
#include "harness/findings/title.h"
#include "ir/verify.h"
#include "oracles/triage/signature.h"

namespace ravel::harness {
namespace {

/// The most instructions, summed over its candidates, that a limited reduction may try. It is a fixed amount plus 40
/// times the whole case. LLVM's AMDGPU backend takes about a minute for that, and most of its failures need a third of
/// it. A failure that timed out gets far less, since each candidate that times out too costs a second.
uint64_t work_limit(const oracles::Outcome& failure, const ir::Case& subject) {
  const uint64_t size = instruction_count(subject.program);
  return failure.timed_out ? 2'500 + (10 * size) : 50'000 + (40 * size);
}

} // namespace

void Examiner::compare_with_baseline(Failure& failure) {
  if (!baseline_ || !builds_.changes_with(failure.selection, *baseline_))
    return;
  Job job = replay(failure);
  job.selection.tools = *baseline_;
  failure.on_baseline = compare_outcomes(failure.outcome, workers_.run(std::move(job)).outcome);
}

Result<triage::Classification> Examiner::compare_and_classify(Failure& failure) {
  compare_with_baseline(failure);
  RAVEL_LET(classified, classify(failure));
  // A known bug that both builds have may hide a regression. It is then the cured case that tells the builds apart.
  if (classified.known == nullptr && failure.on_baseline == OnBaseline::FailsAlike) {
    Failure rest = with_observed(failure, classified.rest);
    if (!rest.cures.empty() || rest.selection != failure.selection)
      compare_with_baseline(rest);
    failure.on_baseline = rest.on_baseline;
  }
  return std::move(classified);
}

FindingFiles Examiner::known_finding(const Failure& failure, const triage::LiveIssues::Entry& claimant) const {
  const triage::Observed& reproducer = claimant.replay->shown.front();
  const bool borrows = reproducer.attempt.choice.name == failure.selection.choice.name;
  FindingFiles files =
      new_finding(failure, borrows ? with_observed(failure, reproducer) : failure, workers_.registry());
  files.borrowed = files.finding.fully_reduced = borrows;
  mark_as_known(files.finding, claimant.issue->id);
  return files;
}

Examiner::Shrunk Examiner::shrink_and_confirm(const Failure& failure, const ReduceOptions& options) {
  const auto stays_regression = [&](Failure candidate) {
    compare_with_baseline(candidate);
    return candidate.on_baseline == OnBaseline::Passes;
  };
  Failure start = failure;
  if (options.head_start) {
    Failure smaller = with_case(failure, *options.head_start);
    smaller.outcome = workers_.run(replay(smaller)).outcome;
    if (triage::fails_alike(failure.outcome, smaller.outcome))
      start = std::move(smaller);
  }
  ir::Case subject = *start.input.parsed_case();
  ShrinkOptions shrinking{options.width, options.limit_work ? work_limit(failure.outcome, subject) : UINT64_MAX,
                          options.on_progress};
  if (failure.on_baseline == OnBaseline::Passes)
    shrinking.accepts = stays_regression;
  Shrunk shrunk{.reduction = shrink(workers_, start, std::move(subject), shrinking)};

  Failure reduced = with_case(start, shrunk.reduction.reduced);
  reduced.cures.clear();
  Failure confirmed = reduced;
  confirm(workers_, confirmed);
  if (workers_.stopping()) {
    // Nothing more can be run, so the best case so far is shown with the original's outcome. That outcome's lane may no
    // longer exist.
    reduced.outcome.lane.reset();
    shrunk.reduction.finished = false;
    shrunk.failure = std::move(reduced);
  } else if (triage::fails_alike(failure.outcome, confirmed.outcome) ||
             (!failure.cures.empty() && confirmed.outcome.failed())) {
    shrunk.failure = std::move(confirmed);
  }
  return shrunk;
}

Result<FindingFiles> Examiner::reduce(const Failure& failure, const triage::Classification& classified,
                                      const ReduceOptions& options) {
  // A flaky failure would lead the reducer astray, and a case that Ravel made wrongly cannot be run.
  const std::optional<ir::Case> subject = failure.input.parsed_case();
  Shrunk shrunk;
  if (subject && !failure.flaky && ir::verify(*subject) && ir::run(*subject)) {
    const Failure rest = classified.known != nullptr ? failure : with_observed(failure, classified.rest);
    shrunk = shrink_and_confirm(rest, options);
    // The failure that the cures leave may come only from how they changed the program. If it did not survive
    // reduction, the uncured failure is reduced instead.
    if (!shrunk.failure && !rest.cures.empty())
      shrunk = shrink_and_confirm(failure, options);
  }
  const Failure& reduced = shrunk.failure ? *shrunk.failure : failure;
  RAVEL_LET(files, conclude(failure, classified, reduced));
  files.finding.fully_reduced = shrunk.failure && shrunk.reduction.finished;
  files.finding.tries = shrunk.reduction.tries;
  if (const auto& passing = shrunk.reduction.passing; passing && shrunk.failure) {
    // The nearest passing case is checked again, since it may have passed only with a cure, or with other settings.
    Job twin{.selection = reduced.selection, .input = InputFile::of(*passing), .blame = oracles::Blame::Skip};
    if (workers_.run(twin).outcome.passed()) {
      files.passing = std::move(twin.input);
      files.finding.passing_file = "passing.rvl";
    }
  }
  return std::move(files);
}

Result<FindingFiles> Examiner::conclude(const Failure& original, const triage::Classification& classified,
                                        const Failure& reduced) {
  FindingFiles files = new_finding(original, reduced, workers_.registry());
  // A flaky failure is not classified again, since it can pass with any cure by chance.
  RAVEL_LET(again, files.finding.flaky ? Result<triage::Classification>(classified) : classify(reduced));
  const triage::Classification& last = workers_.stopping() ? classified : again;
  files.finding.resembles = last.resembles;
  if (last.known != nullptr)
    mark_as_known(files.finding, last.known->issue->id);
  return files;
}

void Examiner::complete(FindingFiles& files, Prove prove) {
  Finding& finding = files.finding;
  finding.build = builds_.digest(finding.selection).value_or("");
  finding.title = title_of(files, *find_oracle(workers_.registry(), finding.selection.choice.name).value());
  if (!finding.internal() && (finding.is_new() || prove == Prove::Always)) {
    add_proof(workers_, files);
    try_from_source(workers_, known_, files);
  }
  if (!files.reproducer)
    files.reproducer = workers_
                           .finish({.task = Job::Task::Reproduce,
                                    .selection = finding.selection,
                                    .input = files.reduced,
                                    .circumstances = {finding.outcome}})
                           .reproducer;
  if (files.reproducer)
    finding.reproducer_file = files.reproducer->file_name;
}

} // namespace ravel::harness
