#include "harness/campaign/examination.h"

#include "harness/findings/confirm.h"
#include "harness/findings/grouping.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "oracles/triage/signature.h"

#include <algorithm>

namespace ravel::harness {
namespace {

/// A case that runs out of CPU time is left undecided if its text, at about 30 bytes a line, is longer than this. It
/// more likely met a slow algorithm than an endless loop, and finding out would cost minutes. A real hang shows on
/// small cases too.
constexpr size_t max_timed_out_bytes = 20'000;

void take_case(Reply reply, Failure& failure) {
  failure.input = std::move(reply.input).value_or(InputFile());
  if (reply.settings)
    failure.selection.choice.settings = *std::move(reply.settings);
}

} // namespace

Examination::Examination(CaseId id, std::optional<Reply> first, double seen_seconds)
    : id_(id), seen_seconds_(seen_seconds),
      failure_(id.oracle->failure({}, first ? first->outcome : oracles::Outcome())), checked_(first.has_value()) {
  if (first)
    take_case(*std::move(first), failure_);
}

Path Examination::file(const Path& run) const {
  const std::string& label = id_.oracle->label;
  const std::string& name = id_.oracle->selection.choice.name;
  return run / "queue" / fmt::format("{}-{}.rvl", label == name ? name : finding_id(name, label), id_.number);
}

Result<> Examination::save(const Path& run) {
  if (step_ == Step::Done) {
    std::error_code ignored;
    std::filesystem::remove(file(run), ignored);
    // This removes the folder only if it is empty.
    std::filesystem::remove(file(run).parent_path(), ignored);
    return {};
  }
  std::optional<ir::Case> subject = saved_ || !checked_ ? std::nullopt
                                    : smallest_         ? smallest_
                                                        : failure_.input.parsed_case();
  if (!subject)
    return {};
  if (!subject->oracle)
    subject->oracle = failure_.selection.choice;
  saved_ = true;
  RAVEL_TRY(make_folders(file(run).parent_path()));
  return write_file(file(run), print(*subject));
}

Result<> Examination::recover(Workers& workers, const Path& run) {
  const Selection& selection = id_.oracle->selection;
  if (failure_.input.bytes.empty())
    take_case(workers.finish({.task = Job::Task::Generate, .selection = selection, .first = id_.number}), failure_);
  if (checked_)
    return {};
  const Reply reply = workers.run({.task = Job::Task::Fuzz, .selection = selection, .first = id_.number});
  if (reply.refusal)
    return error("{}: {}", id_.oracle->label, reply.refusal->message);
  failure_.outcome = reply.outcome;
  // The case failed for an earlier command, so one pass does not clear it.
  if (reply.outcome.passed()) {
    confirm(workers, failure_);
    failure_.flaky = failure_.outcome.is_fault();
  }
  checked_ = !workers.stopping();
  // The saved file may have been edited. So it is used only if each of its settings is one that the failure has
  // already, or is safe to take from a file.
  if (auto kept = ir::parse_valid_case(read_file(file(run)).value_or("")); kept && kept->oracle) {
    const auto& specs = id_.oracle->info->settings;
    if (kept->oracle->name == selection.choice.name && validate(*kept->oracle, specs) &&
        std::ranges::includes(failure_.selection.choice.settings, unsafe_settings(kept->oracle->settings, specs)))
      smallest_ = *std::move(kept);
  }
  return {};
}

Result<> Examination::finish(Recorder& recorder) {
  step_ = Step::Done;
  return recorder.settle(id_, failure_);
}

Result<> Examination::place(Workers& workers, Examiner& examiner, Recorder& recorder) {
  RAVEL_LET(classified, examiner.compare_and_classify(failure_));
  if (workers.stopping())
    return {};
  if (classified.known != nullptr) {
    FindingFiles files = examiner.known_finding(failure_, *classified.known);
    if (!recorder.has(files.finding.id))
      examiner.complete(files);
    RAVEL_TRY(recorder.file(id_, files, seen_seconds_));
    return finish(recorder);
  }
  classified_ = std::move(classified);
  const Failure rest = with_observed(failure_, classified_.rest);
  symptom_ = symptom_key(rest.outcome, rest.on_baseline);
  ingredients_ = ingredients(rest, workers.registry());
  step_ = Step::Reduce;
  return {};
}

Result<> Examination::classify(Workers& workers, Examiner examiner, Recorder& recorder) {
  RAVEL_TRY(recover(workers, recorder.folder()));
  if (!checked_)
    return {};
  oracles::Outcome& outcome = failure_.outcome;
  if (outcome.failed() && outcome.timed_out && !outcome.stalled && size() > max_timed_out_bytes)
    outcome = oracles::undecided("a large case ran out of time in " + outcome.blame);
  return outcome.is_fault() ? place(workers, examiner, recorder) : finish(recorder);
}

Result<> Examination::try_as_hit(Recorder& recorder) {
  // A case that ran out of CPU time may only be slow, so it does not count as a hit until it has been confirmed.
  const bool may_be_slow = failure_.outcome.timed_out && !failure_.outcome.stalled;
  return !may_be_slow && recorder.count_as_hit(id_, failure_, symptom_, ingredients_) ? finish(recorder) : Result<>();
}

Result<> Examination::reduce(Workers& workers, Examiner examiner, Recorder& recorder, reducers::Width width) {
  // If the failure has no case, it is the generator that died, and there is nothing to check again.
  Failure confirmed = failure_;
  if (!confirmed.input.bytes.empty())
    confirm(workers, confirmed);
  if (workers.stopping())
    return {};
  const bool changed = !triage::fails_alike(failure_.outcome, confirmed.outcome);
  confirmed.flaky |= failure_.flaky;
  failure_ = std::move(confirmed);
  if (!failure_.outcome.is_fault())
    return finish(recorder);
  RAVEL_TRY(changed ? place(workers, examiner, recorder) : Result<>());
  if (step_ == Step::Done || workers.stopping())
    return {};
  if (failure_.outcome.timed_out && recorder.count_as_hit(id_, failure_, symptom_, ingredients_))
    return finish(recorder);

  const auto keep = [this](const ir::Case& best) {
    smallest_ = best;
    saved_ = false;
  };
  RAVEL_LET(files, examiner.reduce(failure_, classified_, {std::move(width), keep, true, smallest_}));
  // If the reduction was cut short and a known issue may yet claim the failure, it stays unexamined and no finding is
  // filed.
  if (workers.stopping() && classified_.reduction_may_tell)
    return {};
  const bool is_first = !recorder.has(files.finding.id);
  if (is_first)
    examiner.complete(files);
  if (workers.stopping())
    return files.finding.is_new() ? recorder.file_provisionally(id_, files, seen_seconds_) : Result<>();
  RAVEL_TRY(recorder.file(id_, files, seen_seconds_));
  // The recorder may have filed it as a variant of an earlier finding.
  found_new_cause_ = is_first && files.finding.is_new() && recorder.has(files.finding.id);
  return finish(recorder);
}

} // namespace ravel::harness
