#include "fuzzers/targets/runtime/shipped_issues.h"

#include "oracles/triage/known_file.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

constexpr const char* list_file = "known-issues.toml";

/// Whether only a build with assertions or a sanitizer dies in this way.
bool is_from_checked_build(const oracles::Outcome& death) {
  constexpr std::string_view signs[] = {"Assertion `", "UNREACHABLE ", "Sanitizer: ", "runtime error: "};
  return std::ranges::any_of(signs, [&](std::string_view sign) { return death.message.contains(sign); });
}

/// On a build with assertions or a sanitizer, a bug may end its process before it shows as its record says. This makes
/// that death a symptom of the bug, which a failure shares if it has the same message and frame.
triage::Symptom as_death(triage::Symptom symptom, const Path& reproducer, const oracles::Outcome& death) {
  triage::Pattern& pattern = symptom.pattern;
  pattern = {.oracles = pattern.oracles, .kinds = {death.kind}, .message = death.message, .settings = pattern.settings};
  symptom.by_message = false;
  symptom.reproducers = {reproducer};
  return symptom;
}

} // namespace

ShippedIssues::ShippedIssues(LinkedOracles& linked, triage::LiveIssues::Reader read, Replays earlier)
    : linked_(linked), read_(std::move(read)),
      list_(triage::parse_known_list(read_(list_file).value(), list_file).value()), replays_(std::move(earlier)) {
  reopen_issues();
  find_fatal();
  reopen_issues();
}

void ShippedIssues::reopen_issues() {
  live_.emplace(list_.issues, ir::OracleChoice{linked_.info().name}, linked_.oracle().release(), linked_.registry(),
                read_);
}

void ShippedIssues::find_fatal() {
  std::vector<triage::KnownIssue> deaths;
  for (const triage::LiveIssues::Entry& entry : live_->entries())
    for (const Path& file : entry.symptom->reproducers) {
      const triage::Attempt attempt = live_->reproducer(file, entry).value();
      const auto [answer, died] = replays_.check(linked_, attempt, oracles::Blame::Skip);
      if (!died || entry.symptom->is_fixed_in(linked_.oracle().release()))
        continue;
      triage::Symptom symptom = *entry.symptom;
      if (!symptom.pattern.fits(attempt.choice, answer.outcome)) {
        // Any other death is some other bug's.
        if (!is_from_checked_build(answer.outcome))
          continue;
        symptom = as_death(symptom, file, answer.outcome);
        deaths.push_back({.id = entry.issue->id, .symptoms = {symptom}});
        symptom.cure.clear();
      }
      fmt::print(stderr, "{} the cases that may crash as {} does\n",
                 symptom.cure.empty() ? "A child first tries" : "Curing", file.stem().string());
      fatal_.push_back({std::move(symptom), attempt.choice.settings});
    }
  std::ranges::move(deaths, std::back_inserter(list_.issues));
}

bool ShippedIssues::may_meet(const Fatal& fatal, const ir::Case& subject) const {
  const triage::Pattern& pattern = fatal.symptom.pattern;
  const ir::Settings& settings = subject.oracle->settings;
  const auto& specs = linked_.info().settings;
  const auto list = std::ranges::find(specs, oracles::SettingSpec::Type::List, &oracles::SettingSpec::type);
  const auto passes = list == specs.end() ? settings.end() : settings.find(list->name);
  const auto is_named = [&](const std::string& pass) { return passes->second.contains(pass); };
  // A preset runs passes that it does not name, so the reproducer's own list counts too.
  const bool runs_pass = passes == settings.end() || pattern.blame.empty() ||
                         std::ranges::any_of(pattern.blame, is_named) ||
                         std::ranges::count(fatal.settings, *passes) != 0;
  return runs_pass && pattern.concerns(*subject.oracle) &&
         (fatal.symptom.traits.empty() || fatal.symptom.traits.subset_of(triage::traits_of(subject)));
}

ShippedIssues::Precautions ShippedIssues::precautions(const ir::Case& subject) const {
  Precautions needed;
  for (const Fatal& fatal : fatal_) {
    const std::string& cure = fatal.symptom.cure;
    if (std::ranges::count(needed.cures, cure) != 0 || !may_meet(fatal, subject))
      continue;
    if (cure.empty())
      needed.try_apart = true;
    else
      needed.cures.push_back(cure);
  }
  return needed;
}

triage::Checker ShippedIssues::checker(const triage::Attempt* failing) {
  return [this, failing](const std::vector<triage::Attempt>& attempts) {
    std::vector<oracles::Cured> answers;
    answers.reserve(attempts.size());
    for (const triage::Attempt& attempt : attempts) {
      if (failing == nullptr || attempt.input.bytes != failing->input.bytes) {
        answers.push_back(replays_.check(linked_, attempt, oracles::Blame::Find).answer);
        continue;
      }
      // The cures that were only a precaution need not apply.
      using enum LinkedOracles::Cures;
      answers.push_back(
          linked_.check_apart(attempt, oracles::Blame::Find, attempt.cures == failing->cures ? Optional : Required)
              .answer);
      cure_was_undecided_ |= answers.back().outcome.verdict == oracles::Verdict::Undecided;
    }
    return answers;
  };
}

const Replays& ShippedIssues::replay_all() {
  live_->replay(checker(nullptr)).value();
  return replays_;
}

ShippedIssues::Examined ShippedIssues::examine(const triage::Observed& failure) {
  // An issue whose replay ran into the deadline was wrongly taken to be absent, so the issues are opened again. The
  // replays that did finish are kept.
  if (std::exchange(was_cut_short_, false))
    reopen_issues();
  cure_was_undecided_ = false;
  triage::Classification found = classify(*live_, failure, checker(&failure.attempt)).value();
  was_cut_short_ = linked_.ran_out_of_time();
  const bool is_open = found.known == nullptr && (was_cut_short_ || cure_was_undecided_);
  return {std::move(found), is_open};
}

} // namespace ravel::fuzzers
