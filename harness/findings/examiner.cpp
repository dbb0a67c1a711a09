#include "harness/findings/examiner.h"

#include "harness/findings/confirm.h"
#include "ir/parse.h"
#include "oracles/triage/signature.h"
#include "reducers/reduce.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::SettingSpec;
using reducers::Answer;

/// Each candidate that still times out costs its whole limit. The result is confirmed with the full one.
constexpr double timeout_patience = 0.1;
/// A frugal reduction may try this many instructions, and the whole case this many times besides. LLVM's AMDGPU backend
/// takes about a minute for that, and most of its failures need a third.
constexpr uint64_t frugal_work = 50'000;
constexpr uint64_t frugal_tries = 40;

std::optional<ir::Case> case_in(const Specimen& specimen) {
  if (specimen.format != oracles::Format::Case)
    return std::nullopt;
  auto parsed = ir::parse_case(specimen.bytes);
  return parsed ? std::optional(*std::move(parsed)) : std::nullopt;
}

/// Every choice at its simplest, and then one change at a time.
std::vector<ir::Settings> simpler_settings(const ir::Settings& settings, std::span<const SettingSpec> specs) {
  std::vector<ir::Settings> simpler{settings};
  for (const SettingSpec& spec : specs)
    if (spec.type == SettingSpec::Type::Choice && settings.contains(spec.name))
      simpler[0][spec.name] = spec.values[0];
  std::erase(simpler, settings);
  for (const SettingSpec& spec : specs) {
    const auto used = settings.find(spec.name);
    if (used == settings.end())
      continue;
    if (spec.type == SettingSpec::Type::Choice)
      for (auto value = spec.values.begin(); value != spec.values.end() && *value != used->second; ++value)
        simpler.emplace_back(settings)[spec.name] = *value;
    const std::vector<std::string> items = oracles::list_items(used->second);
    // Halves, then single items. An empty list would mean the oracle's default one.
    for (size_t run = items.size() / 2; spec.type == SettingSpec::Type::List && run > 0; run /= 2)
      for (size_t end = items.size(); end >= run; end -= run) {
        std::vector<std::string> fewer = items;
        fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(end - run), fewer.begin() + static_cast<ptrdiff_t>(end));
        simpler.emplace_back(settings)[spec.name] = join(fewer, ",");
      }
  }
  return simpler;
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

/// The reducer's predicate: a candidate must fail alike, and must not slip into a known issue or out of a regression.
class Examiner::Shrinking {
public:
  Shrinking(Examiner& examiner, const Failure& original, const ir::Case& subject)
      : examiner_(examiner), original_(original), known_(examiner.matching(original, triage::traits_of(subject))) {}

  std::vector<Answer> operator()(std::span<const ir::Case> candidates) const {
    std::vector<Job> jobs;
    for (const ir::Case& candidate : candidates) {
      Job& job = jobs.emplace_back(replay(as_failure(candidate)));
      job.patience = original_.outcome.timed_out ? timeout_patience : 1;
    }
    const std::vector<Reply> replies = examiner_.pool_.run(std::move(jobs));
    std::vector<Answer> answers;
    answers.reserve(candidates.size());
    for (size_t n = 0; n < candidates.size(); ++n)
      answers.push_back({judge(candidates[n], replies[n]), replies[n].outcome.lane});
    return answers;
  }

  Failure as_failure(const ir::Case& candidate) const {
    Failure failure{original_.selection, original_.version, specimen_of(candidate), original_.outcome};
    failure.selection.choice = *candidate.oracle;
    failure.regressed = original_.regressed;
    return failure;
  }

private:
  Answer::Kind judge(const ir::Case& candidate, const Reply& reply) const {
    if (examiner_.pool_.stopping())
      return Answer::Kind::Stop;
    if (reply.refusal || !triage::fails_alike(original_.outcome, reply.outcome))
      return !reply.refusal && reply.outcome.passed() ? Answer::Kind::Passes : Answer::Kind::Other;
    Failure failure = as_failure(candidate);
    failure.outcome = reply.outcome;
    if (original_.regressed == true)
      examiner_.compare_with_baseline(failure);
    const bool slipped = known_.empty() && !examiner_.matching(failure, triage::traits_of(candidate)).empty();
    return slipped || failure.regressed != original_.regressed ? Answer::Kind::Other : Answer::Kind::Interesting;
  }

  Examiner& examiner_;
  const Failure& original_;
  std::vector<std::string> known_;
};

void Examiner::compare_with_baseline(Failure& failure) {
  if (!options_.baseline)
    return;
  Job job = replay(failure);
  job.selection.tools = *options_.baseline;
  const Reply reply = pool_.run(std::move(job));
  failure.regressed = !reply.refusal && reply.outcome.passed();
}

std::vector<std::string> Examiner::matching(const Failure& failure, const triage::Traits& traits,
                                            std::string_view signature) const {
  std::vector<std::string> ids;
  for (const triage::KnownIssue& issue : options_.known)
    if (failure.regressed != true && issue.matches(failure.selection.choice, failure.outcome, traits, signature))
      ids.push_back(issue.id);
  return ids;
}

Examiner::Bucket Examiner::bucket(const Failure& failure) const {
  const std::optional<ir::Case> subject = case_in(failure.specimen);
  const triage::Traits traits = triage::traits_of(subject);
  const std::vector<std::string> known = matching(failure, traits);
  // Each bucket costs a reduction, so known issues are not split by their graphs or the wording of their messages.
  std::vector<std::string> parts{known.empty() ? triage::symptom(failure.outcome) : failure.outcome.blame};
  if (subject && known.empty() && triage::is_wrong_code(failure.outcome))
    parts.emplace_back(triage::graph_class(traits.shapes));
  if (failure.regressed == true)
    parts.emplace_back("regressed");
  parts.insert(parts.end(), known.begin(), known.end());
  return {join(parts, "; "), !known.empty()};
}

Dossier Examiner::examine(const Failure& failure) {
  std::optional<ir::Case> subject = case_in(failure.specimen);
  // A flaky failure would lead the reducer astray, and a case that Ravel made wrongly cannot be run.
  if (!subject || failure.flaky || !ir::run(*subject)) {
    Dossier dossier = conclude(failure, failure);
    dossier.finding.fully_reduced = false;
    return dossier;
  }

  subject->oracle = failure.selection.choice;
  const Shrinking shrinking(*this, failure, *subject);
  const auto& specs = find_oracle(pool_.registry(), subject->oracle->name).value()->settings;
  const reducers::Reduction reduction = reducers::reduce(
      *subject, std::cref(shrinking),
      {.width = options_.width,
       .lane = failure.outcome.lane,
       .simpler_settings = [&](const ir::Settings& settings) { return simpler_settings(settings, specs); },
       .on_progress = options_.on_progress,
       .max_work = options_.frugal ? frugal_work + (frugal_tries * instruction_count(subject->program)) : UINT64_MAX});

  // Once stopping, nothing more can be run, and the best case so far has the original's outcome to show.
  Failure reduced = shrinking.as_failure(reduction.reduced);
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
                  .regressed = original.regressed,
                  .reduced_file = fmt::format("reduced{}", extension(reduced.specimen.format)),
                  .blocks = subject ? block_count(subject->program) : 0,
                  .instructions = subject ? instruction_count(subject->program) : 0};
  finding.signature = signature_of(reduced, pool_.registry()) + (original.regressed == true ? ", regressed" : "");
  const auto known = matching(reduced, triage::traits_of(subject), finding.signature);
  if (!known.empty()) {
    finding.known_issue = known.front();
    finding.signature = "known issue " + known.front();
  }
  finding.id = finding_id(finding.outcome, finding.signature);
  return {std::move(finding), original, reduced.specimen};
}

void Examiner::complete(Dossier& dossier) {
  Finding& finding = dossier.finding;
  dossier.reproducer =
      pool_.run({.task = Job::Task::Reproduce, .selection = finding.selection, .specimen = dossier.reduced}).reproducer;
  if (dossier.reproducer)
    finding.reproducer_file = dossier.reproducer->file_name;
  if (finding.is_new() && !finding.internal() && !finding.outcome.timed_out)
    finding.trials = trials_.run(dossier);
}

} // namespace ravel::harness
