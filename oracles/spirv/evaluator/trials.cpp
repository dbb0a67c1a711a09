#include "oracles/spirv/evaluator/trials.h"

#include "oracles/spirv/evaluator/closeness.h"
#include "oracles/spirv/evaluator/judge.h"

#include <bit>
#include <charconv>

namespace ravel::spirv::evaluator {
namespace {

using oracles::Kind;
using oracles::Outcome;

/// The junk to try: both Booleans, each as a small and as a large number.
constexpr uint32_t junk_words[] = {0xdeadbeef, 0, 1, 0x5a5a5a5a};

constexpr Meeting other_meetings[] = {Meeting::AfterLoops, Meeting::AtMerges, Meeting::Least};
constexpr uint32_t subgroup_sizes[] = {4, 8, 16, 32, 64, 128};
/// The orders of lanes to try: ascending, descending and four shuffles.
constexpr uint32_t orders = 6;

Outcome at(Outcome outcome, const Incident& incident) {
  outcome.detail = fmt::format("lane {}, block %{}\n{}", incident.lane, incident.block, outcome.detail);
  outcome.lane = incident.lane;
  return outcome;
}

Outcome outcome_of(const Incident& stop) {
  switch (stop.reason) {
  case Incident::Reason::Unsupported:
  case Incident::Reason::Race:
    return oracles::undecided(stop.message);
  case Incident::Reason::DivergentBarrier:
    return at(oracles::skipped(stop.message), stop);
  default:
    return at(oracles::fail(stop.reason == Incident::Reason::Steps ? Kind::Hang : Kind::Fault, stop.message), stop);
  }
}

/// Words of which too little is known are accepted if at least this many changed words have been checked for each.
constexpr uint64_t changed_per_open_word = 4;

std::string place_in_words(Binding binding, size_t word) {
  if (binding.is_descriptor() || binding == push_constants)
    return fmt::format("{}, word {}", in_words(binding), word);
  return fmt::format("{}, lane {}, component {}", in_words(binding), word / Binding::words_per_lane,
                     word % Binding::words_per_lane);
}

Outcome wrong_cell(Binding binding, size_t word, const Cell& expected, const Cell& actual) {
  Outcome outcome = wrong_word(binding, word, expected.bits, actual.bits);
  if (expected.holds == Holds::Single)
    outcome.message += fmt::format(" (as floats, {}{} and {})", std::bit_cast<float>(expected.bits),
                                   expected.error != 0 ? fmt::format(" within {:.2g}", expected.error) : "",
                                   std::bit_cast<float>(actual.bits));
  return outcome;
}

/// Each order of the lanes, with the group in step and with each subgroup running ahead. The first is `schedule`'s own.
std::vector<Schedule> in_each_order(Schedule schedule) {
  std::vector<Schedule> schedules;
  for (schedule.turns = 0; schedule.turns < orders; ++schedule.turns)
    for (const bool runs_ahead : {false, true}) {
      schedule.runs_ahead = runs_ahead;
      schedules.push_back(schedule);
    }
  return schedules;
}

/// The outcome of one schedule.
struct Attempt {
  Outcome outcome;
  bool meeting_was_open = false;
  std::optional<Incident> race;
};

Attempt attempt(const Module& module, Dispatch dispatch, Floats floats, const Comparison& compare) {
  Attempt made;
  for (const uint32_t junk : junk_words) {
    dispatch.junk = junk;
    const Evaluation evaluation = evaluate(module, dispatch);
    made.outcome = evaluation.stop ? outcome_of(*evaluation.stop) : compare(evaluation);
    made.meeting_was_open |= evaluation.freedoms.meeting;
    if (evaluation.stop && evaluation.stop->reason == Incident::Reason::Race)
      made.race = evaluation.stop;
    if (floats == Floats::MayDiffer)
      made.outcome = excused(std::move(made.outcome), evaluation);
    const std::optional<Incident>& use = evaluation.undefined_use;
    if (use && made.outcome.failed())
      made.outcome = at(oracles::fail(Kind::Poison, use->message,
                                      fmt::format("with undefined words as {:#x}: {}", junk, made.outcome.message)),
                        *use);
    if (!use || !made.outcome.passed())
      break;
    made.outcome = at(oracles::undecided(use->message + ", with no effect that shows"), *use);
    dispatch.on_block = {};
  }
  return made;
}

Outcome depends_on(std::string_view choice, std::string detail = {}) {
  return oracles::undecided(fmt::format("the result depends on {}", choice), std::move(detail));
}

constexpr std::string_view which_lanes_meet = "which lanes meet", order_of_atomics = "the order of atomics";

/// Compares other evaluations of a module with its first.
class AnswerCheck {
public:
  AnswerCheck(const Module& module, Dispatch dispatch, Evaluation& first)
      : module_(module), dispatch_(std::move(dispatch)), first_(first) {
    dispatch_.on_block = {};
  }

  /// `choice` is what this schedule varies.
  oracles::OrOutcome<Freedoms> agrees(const Schedule& schedule, std::string_view choice) {
    dispatch_.schedule = schedule;
    const Evaluation other = evaluate(module_, dispatch_);
    const auto differs = [&](std::string_view how) {
      return std::unexpected(depends_on(choice, fmt::format("in subgroups of {}: {}", schedule.subgroup_size, how)));
    };
    if (const auto& incident = other.stop ? other.stop : other.undefined_use)
      return differs(incident->message);
    if (const Outcome compared = compare_buffers(first_, other.buffers); compared.failed())
      return differs(compared.message);
    if (other.freedoms.order_decides)
      return std::unexpected(depends_on(order_of_atomics));
    for (auto& [binding, words] : first_.buffers)
      for (size_t n = 0; const Cell& word : other.buffers.at(binding)) {
        words[n] = either(words[n], word, word.marks | words[n].marks);
        ++n;
      }
    if (!first_.inexact_use)
      first_.inexact_use = other.inexact_use;
    first_.has_inexact_address |= other.has_inexact_address;
    return other.freedoms;
  }

  /// Varies the choices that an evaluation in the subgroups of `schedule` may have depended on.
  oracles::OrOutcome<void> vary(Schedule schedule, const Freedoms& freedoms) {
    if (freedoms.order_decides)
      return std::unexpected(depends_on(order_of_atomics));
    if (freedoms.order_is_seen)
      for (const Schedule& other : in_each_order(schedule))
        RAVEL_TRY(agrees(other, order_of_atomics));
    if (freedoms.meeting)
      for (const Meeting meeting : other_meetings) {
        schedule.meeting = meeting;
        RAVEL_TRY(agrees(schedule, which_lanes_meet));
      }
    return {};
  }

  oracles::OrOutcome<void> vary_subgroups(uint32_t size) {
    Schedule schedule{.subgroup_size = size};
    RAVEL_LET(freedoms, agrees(schedule, "the size of subgroups"));
    RAVEL_TRY(vary(schedule, freedoms));
    for (schedule.seating = Schedule::descending; schedule.seating < 3; ++schedule.seating)
      RAVEL_TRY(agrees(schedule, "which lanes form a subgroup"));
    return {};
  }

private:
  const Module& module_;
  Dispatch dispatch_;
  Evaluation& first_;
};

} // namespace

Outcome judge(const Module& module, Dispatch dispatch, Floats floats, const Comparison& compare) {
  Attempt first = attempt(module, dispatch, floats, compare);
  dispatch.on_block = {};
  dispatch.finds_races = false;
  if (const std::optional<Incident> race = first.race) {
    for (const Schedule& schedule : in_each_order(dispatch.schedule)) {
      dispatch.schedule = schedule;
      first = attempt(module, dispatch, floats, compare);
      if (first.outcome.failed())
        break;
    }
    if (!first.outcome.failed())
      return at(outcome_of(*race), *race);
    first.outcome.detail =
        fmt::format("lane {}, block %{}: {}\n{}", race->lane, race->block, race->message, first.outcome.detail);
  }
  // A subgroup runs ahead only once the same order has not failed in step, so then the race is the cause.
  if (first.outcome.failed() && first.meeting_was_open && !dispatch.schedule.runs_ahead)
    for (const Meeting meeting : other_meetings) {
      dispatch.schedule.meeting = meeting;
      const oracles::Verdict verdict = attempt(module, dispatch, floats, compare).outcome.verdict;
      if (verdict == oracles::Verdict::Pass || verdict == oracles::Verdict::Undecided)
        return depends_on(which_lanes_meet, "when they meet maximally: " + first.outcome.message);
    }
  return std::move(first.outcome);
}

Outcome check_one_answer(const Module& module, Dispatch dispatch, Subgroups subgroups, Evaluation& evaluation) {
  const Schedule given = dispatch.schedule;
  AnswerCheck check(module, std::move(dispatch), evaluation);
  const bool varies_subgroups = evaluation.freedoms.subgroups && subgroups != Subgroups::AsScheduled;
  auto checked = varies_subgroups ? check.vary_subgroups(given.subgroup_size) : check.vary(given, evaluation.freedoms);
  if (varies_subgroups && subgroups == Subgroups::OfAnySize)
    for (const uint32_t size : subgroup_sizes)
      if (checked && size != given.subgroup_size)
        checked = check.vary_subgroups(size);
  return checked ? oracles::pass() : checked.error();
}

Outcome wrong_word(Binding binding, size_t word, uint32_t expected, uint32_t actual) {
  return oracles::fail(Kind::WrongResult,
                       fmt::format("{}: expected {}, got {}", place_in_words(binding, word), expected, actual));
}

std::optional<uint32_t> wrong_bits_in(std::string_view message, Binding binding, size_t word, uint32_t expected) {
  std::string start = wrong_word(binding, word, expected, 0).message;
  start.pop_back();
  const size_t found = message.find(start);
  uint32_t bits = 0;
  if (found == std::string_view::npos ||
      std::from_chars(message.data() + found + start.size(), message.data() + message.size(), bits).ec != std::errc())
    return std::nullopt;
  return bits;
}

Outcome compare_buffers(const Evaluation& expected, const Buffers& actual) {
  Outcome outcome = oracles::pass();
  uint64_t open_words = 0;
  for (const auto& [binding, wanted] : expected.buffers) {
    const auto found = actual.find(binding);
    for (size_t n = 0; found != actual.end() && n < wanted.size(); ++n) {
      const Cell& word = found->second.at(n);
      const Closeness close = word.bits == wanted[n].bits ? Closeness::Agree : closeness(wanted, found->second, n);
      if (close == Closeness::Wrong)
        return wrong_cell(binding, n, wanted[n], word);
      if (close == Closeness::Open && open_words++ == 0)
        outcome = left_to_floats(wrong_cell(binding, n, wanted[n], word).message);
    }
  }
  return open_words * changed_per_open_word <= expected.words_changed ? oracles::pass() : outcome;
}

Outcome excused(Outcome outcome, const Evaluation& run) {
  if (!run.inexact_use || !outcome.failed())
    return outcome;
  return at(left_to_floats(fmt::format("{}, and then: {}", run.inexact_use->message, outcome.message)),
            *run.inexact_use);
}

} // namespace ravel::spirv::evaluator
