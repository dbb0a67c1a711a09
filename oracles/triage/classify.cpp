#include "oracles/triage/classify.h"

#include "oracles/triage/fingerprint.h"
#include "oracles/triage/signature.h"

#include <algorithm>

namespace ravel::triage {
namespace {

using Entry = LiveIssues::Entry;
using oracles::Outcome;

/// A crash that only has a signal is placed by its frame, which the reproducer gives for this very build.
bool crashes_in_same_place(const Outcome& one, const Outcome& other) { return one.facts.frame == other.facts.frame; }

bool has_same_message(const Outcome& one, const Outcome& other) {
  if (is_own_assertion(one))
    return normalise(one.message) == normalise(other.message);
  return one.facts.rule.empty() ? fails_alike(one, other) : one.facts.rule == other.facts.rule;
}

bool is_same_case(const oracles::InputFile& one, const oracles::InputFile& other) {
  const auto first = one.parsed_case();
  const auto second = other.parsed_case();
  return first && second && first->program.functions.size() == second->program.functions.size() &&
         block_count(first->program) == block_count(second->program) &&
         fingerprint(first->program) == fingerprint(second->program);
}

bool was_accepted(const Symptom& symptom, const Observed& failure) {
  return !symptom.accepted.empty() &&
         symptom.accepted.contains(failure_digest(failure.attempt.input.bytes, failure.outcome));
}

/// Whether a failure is proved to be a symptom that has no cure.
bool proves(const Entry& entry, const Observed& failure) {
  const Outcome& outcome = failure.outcome;
  return was_accepted(*entry.symptom, failure) ||
         std::ranges::any_of(entry.replay->shown, [&](const Observed& reproducer) {
           // The same case counts too, since a use of freed memory may crash in different places in two runs of one
           // case.
           if (entry.symptom->by_message)
             return crashes_in_same_place(outcome, reproducer.outcome) ||
                    is_same_case(failure.attempt.input, reproducer.attempt.input);
           if (has_telling_message(outcome))
             return has_same_message(outcome, reproducer.outcome);
           return symptom(outcome) == symptom(reproducer.outcome) &&
                  is_same_case(failure.attempt.input, reproducer.attempt.input);
         });
}

/// Whether a symptom's cure is worth a check. A symptom of one kind must crash where its reproducer does. A bug that
/// also gives wrong code has made invalid code, on which a compiler may crash anywhere.
bool is_worth_curing(const Entry& entry, const Outcome& outcome) {
  return entry.symptom->pattern.kinds.size() > 1 ||
         std::ranges::any_of(entry.replay->shown, [&](const Observed& reproducer) {
           return crashes_in_same_place(outcome, reproducer.outcome);
         });
}

/// The live symptoms that fit a failure. All that fit are noted as resembling it.
Result<std::vector<const Entry*>> candidates(LiveIssues& issues, const Observed& failure, const Checker& check,
                                             std::set<std::string>& resembles) {
  std::optional<Traits> traits;
  const auto fits = [&](const Symptom& symptom) {
    if (was_accepted(symptom, failure))
      return true;
    if (!symptom.pattern.fits(failure.attempt.choice, failure.outcome))
      return false;
    // A symptom that can claim only its own reproducer's case needs no traits as a further sign.
    if (symptom.traits.empty() || (!symptom.has_cure() && !symptom.by_message && !has_telling_message(failure.outcome)))
      return true;
    if (!traits)
      traits = failure.attempt.input.parsed_case().transform(traits_of);
    return !traits || symptom.traits.subset_of(*traits);
  };
  RAVEL_TRY(issues.replay(check, [&](const Entry& entry) { return fits(*entry.symptom); }));
  std::vector<const Entry*> live;
  for (const Entry& entry : issues.entries()) {
    if (entry.is(Replay::State::Absent) || !fits(*entry.symptom))
      continue;
    // An issue that may show in any pass would resemble too many failures to be worth naming.
    if (!entry.symptom->pattern.blame.empty())
      resembles.insert(entry.issue->id);
    if (entry.is(Replay::State::Live))
      live.push_back(&entry);
  }
  // Each cure costs a check, so the likeliest goes first: one whose reproducer looks the same, and whose blame is
  // narrow.
  std::ranges::stable_sort(live, {}, [&](const Entry* entry) {
    const auto looks_the_same = [&](const Observed& reproducer) {
      return symptom(reproducer.outcome) == symptom(failure.outcome);
    };
    return std::pair(std::ranges::none_of(entry->replay->shown, looks_the_same),
                     entry->symptom->pattern.blame.size() - 1);
  });
  return live;
}

/// Whether a cure has removed a failure, although the cured case meets another known issue. If that issue stops the
/// compiler, the first failure may only be out of sight, unless it was in a pass that the cured case has got through.
/// That is certain only if the cure changed nothing before that pass.
bool is_past(const Outcome& before, const Outcome& after, const Classification& later, std::string_view edited_pass) {
  return later.by_cure || (before.exact_blame && before.blame == edited_pass && before.blame != after.blame);
}

} // namespace

Result<Classification> classify(LiveIssues& issues, const Observed& failure, const Checker& check) {
  Classification result{.rest = failure};
  RAVEL_LET(live, candidates(issues, failure, check, result.resembles));
  for (const Entry* entry : live) {
    if (entry->symptom->has_cure())
      continue;
    if (proves(*entry, failure))
      return Classification{entry};
    result.reduction_may_tell |= !has_telling_message(failure.outcome);
  }

  std::vector<std::string> idle_cures;
  for (const Entry* entry : live) {
    std::optional<Attempt> attempt = entry->symptom->has_cure() && is_worth_curing(*entry, failure.outcome)
                                         ? with_cure(failure.attempt, *entry->symptom)
                                         : std::nullopt;
    if (!attempt)
      continue;
    attempt->hangs = failure.outcome.timed_out;
    auto [outcome, applied] = std::move(check({*attempt})[0]);
    if (outcome.passed())
      return Classification{entry, true};
    if (outcome.failed()) {
      RAVEL_LET(later, classify(issues, {*attempt, outcome}, check));
      if (later.known == nullptr) {
        later.resembles.merge(result.resembles);
        later.reduction_may_tell |= result.reduction_may_tell || symptom(outcome) != symptom(failure.outcome);
        return std::move(later);
      }
      if (symptom(outcome) == symptom(failure.outcome))
        return std::move(later);
      if (is_past(failure.outcome, outcome, later, issues.edited_pass(*entry->symptom)))
        return Classification{entry, later.by_cure};
    } else if (outcome.verdict == oracles::Verdict::Skipped && applied.empty() && !entry->symptom->cure.empty()) {
      idle_cures.push_back(entry->symptom->cure);
      continue;
    }
    // The cured case has no verdict on this failure, but a smaller one may.
    result.reduction_may_tell = true;
  }
  // These cures have nothing to change in this case, but may have in a smaller one.
  std::ranges::move(idle_cures, std::back_inserter(result.rest.attempt.cures));
  return result;
}

} // namespace ravel::triage
