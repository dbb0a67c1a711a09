#include "oracles/spirv/evaluator/judge.h"

#include "pipeline/buffers.h"
#include "pipeline/spirv/emitter/emit.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using oracles::Kind;
using oracles::Outcome;
using Comparison = std::function<Outcome(const Evaluation&)>;

/// Both Booleans, each as a small and as a large number.
constexpr uint32_t junk_words[] = {0xdeadbeef, 0, 1, 0x5a5a5a5a};

/// For one lane. The evaluator takes about a second for so many.
constexpr uint64_t affordable_steps = 50'000'000;

// For modules that come from no case.
constexpr size_t made_up_words = 16'384;
constexpr uint64_t original_step_budget = 1'000'000;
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

Outcome judge(const Module& module, Dispatch dispatch, const Comparison& compare) {
  std::optional<Incident> harmless;
  for (const uint32_t junk : junk_words) {
    dispatch.junk = junk;
    const Evaluation evaluation = evaluate(module, dispatch);
    Outcome outcome = evaluation.stop ? outcome_of(*evaluation.stop) : compare(evaluation);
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

std::vector<uint32_t> words_in(const Evaluation& evaluation, Binding binding) {
  const std::vector<Cell>& cells = evaluation.buffers.at(binding);
  std::vector<uint32_t> words(cells.size());
  std::ranges::transform(cells, words.begin(), &Cell::bits);
  return words;
}

Outcome compare_buffers(const Evaluation& expected, const Evaluation& actual) {
  for (const auto& [binding, cells] : expected.buffers)
    if (Outcome outcome = compare_buffer(binding, words_in(expected, binding), words_in(actual, binding));
        !outcome.passed())
      return outcome;
  return oracles::pass();
}

Dispatch dispatch_of(const ShaderRun& run, uint64_t step_budget) {
  Dispatch dispatch{.group_count = run.group_count, .step_budget = step_budget, .finds_races = true};
  for (uint32_t n = 0; n < run.buffers.size(); ++n)
    dispatch.buffers[{0, n}] = run.buffers[n];
  return dispatch;
}

} // namespace

Outcome compare_buffer(Binding binding, std::span<const uint32_t> expected, std::span<const uint32_t> actual) {
  const auto [wanted, found] = std::ranges::mismatch(expected, actual);
  if (wanted == expected.end())
    return oracles::pass();
  return oracles::fail(Kind::WrongResult, fmt::format("set {}, binding {}, word {}: expected {}, got {}", binding.set,
                                                      binding.binding, wanted - expected.begin(), *wanted, *found));
}

oracles::OrOutcome<std::vector<std::vector<uint32_t>>> buffers_after(const Module& module, const ShaderRun& run,
                                                                     const BlockWatcher& watcher) {
  Dispatch dispatch = dispatch_of(run, original_step_budget);
  dispatch.on_block = watcher;

  const Evaluation evaluation = evaluate(module, dispatch);
  if (evaluation.buffers.size() != run.buffers.size())
    return std::unexpected(oracles::undecided(evaluation.stop && evaluation.buffers.empty()
                                                  ? evaluation.stop->message
                                                  : "the shader has a buffer that is not given"));
  if (const auto& incident = evaluation.stop ? evaluation.stop : evaluation.undefined_use)
    return std::unexpected(oracles::undecided(fmt::format("the input cannot be run: {}", incident->message)));
  std::vector<std::vector<uint32_t>> buffers;
  buffers.reserve(evaluation.buffers.size());
  for (const auto& buffer : evaluation.buffers)
    buffers.push_back(words_in(evaluation, buffer.first));
  return buffers;
}

Outcome judge_buffers(const Module& module, const ShaderRun& run, std::span<const std::vector<uint32_t>> expected) {
  return judge(module, dispatch_of(run, original_step_budget * 4), [&](const Evaluation& actual) {
    for (uint32_t n = 0; n < expected.size(); ++n)
      if (Outcome outcome = compare_buffer({0, n}, expected[n], words_in(actual, {0, n})); !outcome.passed())
        return outcome;
    return oracles::pass();
  });
}

Outcome judge_traces(const Module& module, const oracles::Input& input, const BlockWatcher& watcher) {
  constexpr Binding trace{0, trace_binding};
  Dispatch dispatch{.group_count = input.subject.launch.group_count, .on_block = watcher};
  dispatch.buffers[{0, input_binding}] = pipeline::input_buffer(input.subject.inputs);
  dispatch.buffers[trace].resize(pipeline::trace_buffer_words(input.subject.launch));
  // No lowering makes one step of a case cost more than a pass over the whole module, and a word is less than a step.
  const uint64_t proof_of_hang = (std::ranges::max(input.reference.steps) + 16) * module.words().size();
  dispatch.step_budget = std::min(proof_of_hang, affordable_steps);
  Outcome outcome = judge(module, std::move(dispatch), [&](const Evaluation& evaluation) {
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
  const Evaluation expected = evaluate(original, dispatch);
  if (const auto& incident = expected.stop ? expected.stop : expected.undefined_use)
    return oracles::undecided(fmt::format("the output is valid, but the input cannot be run: {}", incident->message));

  // The other module may have dropped a buffer that it has no use for.
  for (const auto& buffer : expected.buffers)
    dispatch.buffers[buffer.first] = dispatch.other_buffers;
  dispatch.step_budget *= step_growth;
  return judge(module, std::move(dispatch),
               [&](const Evaluation& actual) { return compare_buffers(expected, actual); });
}

} // namespace ravel::spirv
