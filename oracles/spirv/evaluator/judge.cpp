#include "oracles/spirv/evaluator/judge.h"

#include "pipeline/buffers.h"
#include "pipeline/spirv/emitter/emit.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using oracles::Kind;
using oracles::Outcome;
using Buffers = std::map<Binding, std::vector<Cell>>;
using Comparison = std::function<Outcome(const Evaluation&)>;

/// Both Booleans, each as a small and as a large number.
constexpr uint32_t junk_words[] = {0xdeadbeef, 0, 1, 0x5a5a5a5a};

/// For one lane. The evaluator takes about a second for so many.
constexpr uint64_t affordable_steps = 50'000'000;

// For modules that come from no case.
constexpr size_t made_up_words = 16'384;
constexpr uint64_t original_step_budget = 1'000'000;
constexpr uint64_t given_run_step_budget = original_step_budget * 4;
/// A transformed module may take this many times the steps of its original.
constexpr uint64_t step_growth = 100;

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

/// Once an inexact value has steered a run, nothing that it does can be called wrong.
Outcome excused(Outcome outcome, const Evaluation& run) {
  if (!run.inexact_use || !outcome.failed())
    return outcome;
  return at(left_to_floats(fmt::format("{}, and then: {}", run.inexact_use->message, outcome.message)),
            *run.inexact_use);
}

enum class Floats : uint8_t { HaveOneAnswer, MayDiffer };

Outcome judge(const Module& module, Dispatch dispatch, Floats floats, const Comparison& compare) {
  std::optional<Incident> harmless;
  for (const uint32_t junk : junk_words) {
    dispatch.junk = junk;
    const Evaluation evaluation = evaluate(module, dispatch);
    Outcome outcome = evaluation.stop ? outcome_of(*evaluation.stop) : compare(evaluation);
    if (floats == Floats::MayDiffer)
      outcome = excused(std::move(outcome), evaluation);
    harmless = evaluation.undefined_use;
    if (harmless && outcome.failed())
      return at(oracles::fail(Kind::Poison, harmless->message,
                              fmt::format("with undefined words as {:#x}: {}", junk, outcome.message)),
                *harmless);
    if (!harmless || !outcome.passed())
      return outcome;
    dispatch.on_block = {};
  }
  return at(oracles::undecided(harmless->message + ", with no effect that shows"), *harmless);
}

Outcome wrong_word(Binding binding, size_t word, uint32_t expected, uint32_t actual) {
  return oracles::fail(Kind::WrongResult, fmt::format("set {}, binding {}, word {}: expected {}, got {}", binding.set,
                                                      binding.binding, word, expected, actual));
}

bool floats_explain(Cell expected, Cell actual) {
  constexpr uint32_t sign_bits = 0x8000'8000;
  const Marks marks = expected.marks | actual.marks;
  return has_any(marks, Marks::Inexact) ||
         (has_any(marks, Marks::OpenSign) && ((expected.bits ^ actual.bits) & ~sign_bits) == 0);
}

/// Compares the buffers that `actual` has too. A difference that floats can explain does not hide a later one.
Outcome compare_buffers(const Buffers& expected, const Buffers& actual) {
  Outcome outcome = oracles::pass();
  for (const auto& [binding, wanted] : expected) {
    const auto found = actual.find(binding);
    for (size_t n = 0; found != actual.end() && n < wanted.size(); ++n) {
      const Cell word = found->second.at(n);
      if (word.bits == wanted[n].bits)
        continue;
      if (!floats_explain(wanted[n], word))
        return wrong_word(binding, n, wanted[n].bits, word.bits);
      if (outcome.passed())
        outcome = left_to_floats(wrong_word(binding, n, wanted[n].bits, word.bits).message);
    }
  }
  return outcome;
}

std::vector<Cell> cells_of(std::span<const uint32_t> words) {
  std::vector<Cell> cells(words.size());
  std::ranges::transform(words, cells.begin(), [](uint32_t bits) { return Cell{bits}; });
  return cells;
}

Outcome judge_by(const Evaluation& expected, const Module& module, Dispatch dispatch) {
  return excused(judge(module, std::move(dispatch), Floats::MayDiffer,
                       [&](const Evaluation& actual) { return compare_buffers(expected.buffers, actual.buffers); }),
                 expected);
}

Dispatch dispatch_of(const ShaderRun& run, uint64_t step_budget) {
  Dispatch dispatch{.group_count = run.group_count, .step_budget = step_budget, .finds_races = true};
  for (uint32_t n = 0; n < run.buffers.size(); ++n)
    dispatch.buffers[{0, n}] = run.buffers[n];
  return dispatch;
}

} // namespace

std::vector<uint32_t> words_in(const Evaluation& evaluation, Binding binding) {
  const std::vector<Cell>& cells = evaluation.buffers.at(binding);
  std::vector<uint32_t> words(cells.size());
  std::ranges::transform(cells, words.begin(), &Cell::bits);
  return words;
}

Outcome compare_buffer(const Evaluation& expected, Binding binding, std::span<const uint32_t> actual) {
  return excused(compare_buffers(expected.buffers, {{binding, cells_of(actual)}}), expected);
}

Outcome compare_buffer(Binding binding, std::span<const uint32_t> expected, std::span<const uint32_t> actual) {
  const auto [wanted, found] = std::ranges::mismatch(expected, actual);
  if (wanted == expected.end())
    return oracles::pass();
  return wrong_word(binding, static_cast<size_t>(wanted - expected.begin()), *wanted, *found);
}

oracles::OrOutcome<Evaluation> reference_run(const Module& module, const ShaderRun& run, const BlockWatcher& watcher) {
  Dispatch dispatch = dispatch_of(run, original_step_budget);
  dispatch.on_block = watcher;

  Evaluation evaluation = evaluate(module, dispatch);
  if (evaluation.buffers.size() != run.buffers.size())
    return std::unexpected(oracles::undecided(evaluation.stop && evaluation.buffers.empty()
                                                  ? evaluation.stop->message
                                                  : "the shader has a buffer that is not given"));
  if (const auto& incident = evaluation.stop ? evaluation.stop : evaluation.undefined_use)
    return std::unexpected(oracles::undecided(fmt::format("the input cannot be run: {}", incident->message)));
  return evaluation;
}

Outcome left_to_floats(std::string detail) {
  return oracles::undecided("the result depends on how floats are implemented", std::move(detail));
}

Outcome judge_buffers(const Module& module, const ShaderRun& run, std::span<const std::vector<uint32_t>> expected) {
  Evaluation reference;
  for (uint32_t n = 0; n < expected.size(); ++n)
    reference.buffers[{0, n}] = cells_of(expected[n]);
  return judge_by(reference, module, dispatch_of(run, given_run_step_budget));
}

Outcome judge_traces(const Module& module, const oracles::Input& input, const BlockWatcher& watcher) {
  constexpr Binding trace{0, trace_binding};
  Dispatch dispatch{.group_count = input.subject.launch.group_count, .on_block = watcher};
  dispatch.buffers[{0, input_binding}] = pipeline::input_buffer(input.subject);
  dispatch.buffers[trace].resize(pipeline::trace_buffer_words(input.subject.launch));
  // No lowering makes one step of a case cost more than a pass over the whole module, and a word is less than a step.
  const uint64_t proof_of_hang = (std::ranges::max(input.reference.steps) + 16) * module.words().size();
  dispatch.step_budget = std::min(proof_of_hang, affordable_steps);
  Outcome outcome = judge(module, std::move(dispatch), Floats::HaveOneAnswer, [&](const Evaluation& evaluation) {
    return oracles::compare_traces(input.reference.traces, pipeline::read_traces(words_in(evaluation, trace)));
  });
  const bool was_stopped = outcome.failed() && outcome.kind == Kind::Hang;
  return was_stopped && proof_of_hang > affordable_steps
             ? oracles::undecided("a lane runs for long, and the case is too large to show that it never ends")
             : outcome;
}

Outcome judge_against(const Module& module, const Module& original) {
  // Small words, since a shader may well use them as indexes and as bounds of loops.
  Dispatch dispatch{.other_buffers = std::vector<uint32_t>(made_up_words), .step_budget = original_step_budget};
  for (size_t n = 0; n < made_up_words; ++n)
    dispatch.other_buffers[n] = static_cast<uint32_t>(scramble(n + 1) % 16);
  // The other module gets these too, though it may have dropped a buffer that it has no use for.
  dispatch.buffers = typed_buffers(original, dispatch.other_buffers);
  const Evaluation expected = evaluate(original, dispatch);
  if (const auto& incident = expected.stop ? expected.stop : expected.undefined_use)
    return oracles::undecided(fmt::format("the output is valid, but the input cannot be run: {}", incident->message));

  dispatch.step_budget *= step_growth;
  return judge_by(expected, module, std::move(dispatch));
}

Outcome judge_against(const Module& module, const Module& original, const ShaderRun& run) {
  const auto expected = reference_run(original, run);
  return expected ? judge_by(*expected, module, dispatch_of(run, given_run_step_budget)) : expected.error();
}

} // namespace ravel::spirv
