#include "harness/findings/grouping.h"

#include "oracles/triage/signature.h"

#include <algorithm>

namespace ravel::harness {
namespace {

/// The end of a signature, which keeps a failure apart from those that the baseline has too.
std::string_view baseline_mark(OnBaseline on_baseline) {
  if (on_baseline == OnBaseline::Passes)
    return ", regressed";
  return on_baseline == OnBaseline::Differs ? ", unlike the baseline" : "";
}

bool fail_on_same_releases(const Finding& one, const Finding& other) {
  for (const Trial& first : one.trials)
    for (const Trial& second : other.trials)
      if (first.other_release && first.change == second.change &&
          std::set{first.result, second.result} == std::set<std::string>{"pass", "fail"})
        return false;
  return true;
}

} // namespace

std::string symptom_key(const oracles::Outcome& outcome, OnBaseline on_baseline) {
  return triage::symptom(outcome) += baseline_mark(on_baseline);
}

std::set<std::string> ingredients(const Failure& failure, Registry registry) {
  const std::optional<ir::Case> subject = failure.input.parsed_case();
  if (!subject || !triage::is_wrong_code(failure.outcome))
    return {};
  std::set<std::string> found = triage::features(*subject);
  const auto& [oracle, settings] = failure.selection.choice;
  for (const oracles::SettingSpec& spec : find_oracle(registry, oracle).value()->settings)
    if (const auto used = settings.find(spec.name); !failure.outcome.exact_blame &&
                                                    spec.type == oracles::SettingSpec::Type::Choice &&
                                                    used != settings.end() && used->second != spec.values[0])
      found.insert(spec.name + "=" + used->second);
  return found;
}

FindingFiles new_finding(const Failure& original, const Failure& reduced, Registry registry) {
  const std::optional<ir::Case> subject = reduced.input.parsed_case();
  const auto& [oracle, settings] = reduced.selection.choice;
  Finding finding{.selection = reduced.selection,
                  .version = reduced.version,
                  .outcome = reduced.outcome,
                  .flaky = original.flaky || reduced.flaky,
                  .on_baseline = original.on_baseline,
                  .reduced_file = fmt::format("reduced{}", extension(reduced.input.format)),
                  .blocks = subject ? block_count(subject->program) : 0,
                  .instructions = subject ? instruction_count(subject->program) : 0,
                  .has_unsafe_setting =
                      !unsafe_settings(settings, find_oracle(registry, oracle).value()->settings).empty()};
  // A flaky failure is not reduced, so nothing is known of what it needs.
  if (!finding.flaky)
    finding.needs = ingredients(reduced, registry);
  finding.signature = triage::signature(reduced.release.project, reduced.outcome, finding.needs) +=
      baseline_mark(original.on_baseline);
  finding.id = finding_id(finding.outcome, finding.signature);
  return {std::move(finding), original, reduced.input};
}

void mark_as_known(Finding& finding, const std::string& issue) {
  finding.known_issue = issue;
  finding.signature = "known issue " + issue;
  finding.id = finding_id(issue, finding.signature);
  finding.needs.clear();
  finding.resembles.clear();
}

bool have_one_cause(const Finding& one, const Finding& other) {
  if (!one.is_new() || !other.is_new() || one.version != other.version || one.on_baseline != other.on_baseline ||
      one.outcome.verdict != other.outcome.verdict || !fail_on_same_releases(one, other))
    return false;
  const bool one_symptom = triage::symptom(one.outcome) == triage::symptom(other.outcome);
  if (!one.cured_by.empty() && !other.cured_by.empty())
    return std::ranges::find_first_of(one.cured_by, other.cured_by) != one.cured_by.end() &&
           (one_symptom || (one.outcome.exact_blame && one.outcome.blame == other.outcome.blame));
  return one_symptom &&
         (std::ranges::includes(one.needs, other.needs) || std::ranges::includes(other.needs, one.needs));
}

} // namespace ravel::harness
