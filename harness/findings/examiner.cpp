#include "harness/findings/examiner.h"

#include "harness/findings/confirm.h"
#include "harness/findings/known_replay.h"
#include "harness/findings/shrink.h"
#include "ir/parse.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::SettingSpec;

/// A frugal reduction may try this many instructions, and the whole case this many times besides. LLVM's AMDGPU backend
/// takes about a minute for that, and most of its failures need a third.
constexpr uint64_t frugal_work = 50'000;
constexpr uint64_t frugal_tries = 40;
/// In its place, for a failure that looks like a known issue, or runs out of time.
constexpr uint64_t frugal_tries_if_known = 10;
/// A failure that runs out of time gets this much less, since each candidate that keeps it costs a second.
constexpr uint64_t timeout_thrift = 20;

uint64_t frugal_limit(const Failure& failure, const ir::Case& subject, bool looks_known) {
  const uint64_t tries = looks_known || failure.outcome.timed_out ? frugal_tries_if_known : frugal_tries;
  return (frugal_work / (failure.outcome.timed_out ? timeout_thrift : 1)) +
         (tries * instruction_count(subject.program));
}

std::optional<ir::Case> case_in(const Specimen& specimen) {
  if (specimen.format != oracles::Format::Case)
    return std::nullopt;
  auto parsed = ir::parse_case(specimen.bytes);
  return parsed ? std::optional(*std::move(parsed)) : std::nullopt;
}

triage::Traits traits_in(const Failure& failure, const auto& subject) {
  return triage::traits_of(subject, failure.selection.choice.settings);
}

/// Keeps a failure out of the bucket and the finding of those that were already there.
std::string_view baseline_mark(const Failure& failure) {
  if (failure.on_baseline == OnBaseline::Passes)
    return "regressed";
  return failure.on_baseline == OnBaseline::Differs ? "unlike the baseline" : "";
}

/// The choices that are not at their simplest.
ir::Settings telling_settings(ir::Settings settings, std::span<const SettingSpec> specs) {
  for (const SettingSpec& spec : specs)
    if (spec.type != SettingSpec::Type::Choice || !settings.contains(spec.name) ||
        settings[spec.name] == spec.values[0])
      settings.erase(spec.name);
  return settings;
}

} // namespace

std::string signature_of(const Failure& failure, Registry registry) {
  const std::optional<ir::Case> subject = case_in(failure.specimen);
  const ir::OracleChoice& choice = failure.selection.choice;
  return triage::signature(failure.version, failure.outcome, subject ? &*subject : nullptr,
                           telling_settings(choice.settings, find_oracle(registry, choice.name).value()->settings));
}

void Examiner::compare_with_baseline(Failure& failure) {
  if (!options_.baseline || !builds_.changes_with(failure.selection, *options_.baseline))
    return;
  Job job = replay(failure);
  job.selection.tools = *options_.baseline;
  failure.on_baseline = compare_outcomes(failure.outcome, pool_.run(std::move(job)).outcome);
}

std::vector<std::string> Examiner::matching(const Failure& failure, const triage::Traits& traits,
                                            std::string_view signature) const {
  std::vector<std::string> ids;
  for (const triage::KnownIssue& issue : options_.known)
    if (failure.on_baseline != OnBaseline::Passes &&
        issue.matches(failure.selection.choice, failure.outcome, traits, signature))
      ids.push_back(issue.id);
  return ids;
}

Examiner::Bucket Examiner::bucket(const Failure& failure) const {
  const std::optional<ir::Case> subject = case_in(failure.specimen);
  const triage::Traits traits = traits_in(failure, subject);
  const std::vector<std::string> known = matching(failure, traits);
  // Each bucket costs a reduction, so known issues are not split by their graphs or the wording of their messages.
  std::vector<std::string> parts{known.empty() ? triage::symptom(failure.outcome) : failure.outcome.blame};
  if (subject && known.empty() && triage::is_wrong_code(failure.outcome))
    parts.emplace_back(triage::graph_class(traits.shapes, failure.outcome));
  if (const std::string_view mark = baseline_mark(failure); !mark.empty())
    parts.emplace_back(mark);
  parts.insert(parts.end(), known.begin(), known.end());
  return {join(parts, "; "), !known.empty()};
}

std::optional<Dossier> Examiner::borrow_reproducer(const Failure& failure) {
  // These match with no trait and no signature, so no reduction could change the answer.
  const std::vector<std::string> ids = matching(failure, {});
  if (ids.empty() || triage::is_wrong_code(failure.outcome))
    return std::nullopt;
  const triage::KnownIssue& issue = *std::ranges::find(options_.known, ids[0], &triage::KnownIssue::id);
  // A detail may be there by chance.
  if (!issue.detail.empty())
    return std::nullopt;
  const Result<Job> job = reproducer_job(issue, failure.selection, pool_.registry());
  if (!job || job->selection.choice.name != failure.selection.choice.name)
    return std::nullopt;
  const Reply reply = pool_.run(*job);
  Failure reproducer{job->selection, failure.version, job->specimen, reply.outcome};
  reproducer.selection.choice.settings = reply.settings.value_or(job->selection.choice.settings);
  Dossier dossier = conclude(failure, reproducer);
  dossier.borrowed = true;
  return dossier.finding.known_issue == issue.id ? std::optional(std::move(dossier)) : std::nullopt;
}

Dossier Examiner::examine(const Failure& failure) {
  std::optional<ir::Case> subject = case_in(failure.specimen);
  // A flaky failure would lead the reducer astray, and a case that Ravel made wrongly cannot be run.
  if (!subject || failure.flaky || !ir::run(*subject)) {
    Dossier dossier = conclude(failure, failure);
    dossier.finding.fully_reduced = false;
    return dossier;
  }

  if (std::optional<Dossier> borrowed = options_.frugal ? borrow_reproducer(failure) : std::nullopt)
    return *std::move(borrowed);

  // A candidate must not slip into a known issue, or out of a regression.
  const bool looks_known = !matching(failure, traits_in(failure, subject)).empty();
  const auto accepts = [&](Failure& candidate, const ir::Case& its_case) {
    if (failure.on_baseline == OnBaseline::Passes)
      compare_with_baseline(candidate);
    return candidate.on_baseline == failure.on_baseline &&
           (looks_known || matching(candidate, traits_in(candidate, its_case)).empty());
  };
  const uint64_t max_work = options_.frugal ? frugal_limit(failure, *subject, looks_known) : UINT64_MAX;
  const reducers::Reduction reduction =
      shrink(pool_, failure, *std::move(subject), {options_.width, max_work, options_.on_progress, accepts});

  // Once stopping, nothing more can be run, and the best case so far has the original's outcome to show.
  Failure reduced = with_case(failure, reduction.reduced);
  Failure confirmed = reduced;
  confirm(pool_, confirmed);
  const bool holds = pool_.stopping() || triage::fails_alike(failure.outcome, confirmed.outcome);
  if (pool_.stopping())
    reduced.outcome.lane.reset();
  else
    reduced = holds ? confirmed : failure;

  Dossier dossier = conclude(failure, reduced);
  dossier.finding.fully_reduced = reduction.finished && holds;
  dossier.finding.tries = reduction.tries;
  if (reduction.passing && holds)
    dossier.passing = specimen_of(*reduction.passing);
  return dossier;
}

Dossier Examiner::conclude(const Failure& original, const Failure& reduced) const {
  const std::optional<ir::Case> subject = case_in(reduced.specimen);
  Finding finding{.selection = reduced.selection,
                  .version = reduced.version,
                  .outcome = reduced.outcome,
                  .flaky = original.flaky || reduced.flaky,
                  .on_baseline = original.on_baseline,
                  .reduced_file = fmt::format("reduced{}", extension(reduced.specimen.format)),
                  .blocks = subject ? block_count(subject->program) : 0,
                  .instructions = subject ? instruction_count(subject->program) : 0};
  finding.signature = signature_of(reduced, pool_.registry());
  const auto& [oracle, settings] = reduced.selection.choice;
  finding.has_unsafe_setting =
      !unsafe_settings(settings, find_oracle(pool_.registry(), oracle).value()->settings).empty();
  const auto known = matching(reduced, traits_in(reduced, subject), finding.signature);
  if (!known.empty()) {
    finding.known_issue = known.front();
    finding.signature = "known issue " + known.front();
  } else if (const std::string_view mark = baseline_mark(original); !mark.empty()) {
    finding.signature += fmt::format(", {}", mark);
  }
  finding.id = finding_id(finding.outcome, finding.signature);
  return {std::move(finding), original, reduced.specimen};
}

void Examiner::complete(Dossier& dossier) {
  Finding& finding = dossier.finding;
  finding.build = builds_.digest(finding.selection).value_or("");
  dossier.reproducer =
      pool_.finish({.task = Job::Task::Reproduce, .selection = finding.selection, .specimen = dossier.reduced})
          .reproducer;
  if (dossier.reproducer)
    finding.reproducer_file = dossier.reproducer->file_name;
  if (finding.is_new() && !finding.internal() && !finding.outcome.timed_out)
    finding.trials = trials_.run(dossier);
}

} // namespace ravel::harness
