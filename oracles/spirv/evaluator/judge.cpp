#include "oracles/spirv/evaluator/judge.h"

#include "oracles/spirv/evaluator/trials.h"
#include "pipeline/buffers.h"
#include "pipeline/spirv/emitter/emit.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

using evaluator::excused;
using evaluator::Floats;
using evaluator::Subgroups;
using oracles::Kind;
using oracles::Outcome;

constexpr Binding traces{0, trace_binding};

/// The most steps that one lane is given. The evaluator takes about a second for so many.
constexpr uint64_t affordable_steps = 50'000'000;

// The steps that one lane is given in a module that comes from no case.
constexpr uint64_t original_step_budget = 1'000'000;
/// A transformed module may take this many times the steps of its original.
constexpr uint64_t step_growth = 20;

std::vector<Cell> cells_of(std::span<const uint32_t> words) {
  std::vector<Cell> cells(words.size());
  std::ranges::transform(words, cells.begin(), [](uint32_t bits) { return Cell{bits}; });
  return cells;
}

/// The steps after which a lane of a case's module is known to hang.
uint64_t proof_of_hang(const Module& module, const oracles::Input& input) {
  // No lowering makes one step of a case cost more than a pass over the whole module, and the module has more words
  // than instructions. A waterfall may also go round once for each lane of its wave.
  constexpr uint64_t steps_per_round = 32;
  return (std::ranges::max(input.reference.steps) + 16) *
         (module.words().size() + (steps_per_round * input.subject.launch.wave_size));
}

Dispatch dispatch_of(const Module& module, const oracles::Input& input) {
  const ir::Launch& launch = input.subject.launch;
  Dispatch dispatch{.group_count = launch.group_count,
                    .step_budget = std::min(proof_of_hang(module, input), affordable_steps),
                    .finds_races = lanes_interact(module)};
  dispatch.buffers[{0, input_binding}] = pipeline::input_buffer(input.subject);
  dispatch.buffers[traces].resize(pipeline::trace_buffer_words(launch));
  if (launch.wave_size != 0)
    dispatch.schedule.subgroup_size = launch.wave_size;
  return dispatch;
}

} // namespace

std::optional<size_t> ShaderRun::position(Binding wanted) const {
  for (size_t n = 0; n < buffers.size(); ++n)
    if (binding(n) == wanted)
      return n;
  return std::nullopt;
}

Dispatch dispatch_of(const ShaderRun& run) {
  Dispatch dispatch{.group_count = run.group_count, .step_budget = original_step_budget, .finds_races = true};
  for (size_t n = 0; n < run.buffers.size(); ++n)
    dispatch.buffers[run.binding(n)] = run.buffers[n];
  if (run.subgroup_size != 0)
    dispatch.schedule.subgroup_size = run.subgroup_size;
  return dispatch;
}

std::vector<uint32_t> words_in(const Evaluation& evaluation, Binding binding) {
  const std::vector<Cell>& cells = evaluation.buffers.at(binding);
  std::vector<uint32_t> words(cells.size());
  std::ranges::transform(cells, words.begin(), &Cell::bits);
  return words;
}

Outcome compare_buffers(const Evaluation& expected, const ShaderRun& run,
                        std::span<const std::vector<uint32_t>> actual) {
  evaluator::Buffers buffers;
  for (size_t n = 0; n < actual.size(); ++n)
    buffers[run.binding(n)] = cells_of(actual[n]);
  return excused(evaluator::compare_buffers(expected, buffers), expected);
}

Outcome compare_buffer(Binding binding, std::span<const uint32_t> expected, std::span<const uint32_t> actual) {
  const auto [wanted, found] = std::ranges::mismatch(expected, actual);
  if (wanted == expected.end())
    return oracles::pass();
  return evaluator::wrong_word(binding, static_cast<size_t>(wanted - expected.begin()), *wanted, *found);
}

oracles::OrOutcome<Evaluation> reference_run(const Module& module, const ShaderRun& run, const BlockWatcher& watcher) {
  const Subgroups subgroups = run.subgroup_size != 0 ? Subgroups::OfAnySeating : Subgroups::OfAnySize;
  Dispatch dispatch = dispatch_of(run);
  dispatch.on_block = watcher;

  Evaluation evaluation = evaluate(module, dispatch);
  if (evaluation.stop && evaluation.buffers.empty())
    return std::unexpected(oracles::undecided(evaluation.stop->message));
  if (evaluation.buffers.size() != run.buffers.size())
    return std::unexpected(oracles::undecided("the shader has a buffer that is not given"));
  if (const auto& incident = evaluation.stop ? evaluation.stop : evaluation.undefined_use)
    return std::unexpected(oracles::undecided(fmt::format("the input cannot be run: {}", incident->message)));
  if (Outcome checked = check_one_answer(module, std::move(dispatch), subgroups, evaluation); !checked.passed())
    return std::unexpected(std::move(checked));
  return evaluation;
}

Outcome left_to_floats(std::string detail) {
  return oracles::undecided("the result depends on how floats are implemented", std::move(detail));
}

Outcome judge_buffers(const Module& module, const ShaderRun& run, std::span<const std::vector<uint32_t>> expected) {
  Evaluation reference;
  for (uint32_t n = 0; n < expected.size(); ++n)
    reference.buffers[run.binding(n)] = cells_of(expected[n]);
  return judge_by(reference, module, dispatch_of(run));
}

Outcome judge_by(const Evaluation& expected, const Module& module, Dispatch dispatch) {
  dispatch.step_budget *= step_growth;
  const auto compare = [&](const Evaluation& actual) { return evaluator::compare_buffers(expected, actual.buffers); };
  return excused(evaluator::judge(module, std::move(dispatch), Floats::MayDiffer, compare), expected);
}

Outcome judge_traces(const Module& module, const oracles::Input& input, const BlockWatcher& watcher) {
  Dispatch dispatch = dispatch_of(module, input);
  dispatch.on_block = watcher;
  Outcome outcome = evaluator::judge(module, std::move(dispatch), Floats::HaveOneAnswer, [&](const Evaluation& run) {
    return oracles::compare_traces(input.reference.traces, pipeline::read_traces(words_in(run, traces)));
  });
  const bool was_stopped = outcome.failed() && outcome.kind == Kind::Hang;
  return was_stopped && proof_of_hang(module, input) > affordable_steps
             ? oracles::undecided("a lane runs for long, and the case is too large to show that it never ends")
             : outcome;
}

Outcome judge_traces_for_driver(const Module& module, const oracles::Input& input) {
  Outcome outcome = judge_traces(module, input);
  if (!outcome.passed() || !runs_in_step(module))
    return outcome;
  Dispatch dispatch = dispatch_of(module, input);
  // `judge_traces` has seen no race, and the case's own rules keep the order of its atomics from showing.
  dispatch.finds_races = false;
  Evaluation evaluation = evaluate(module, dispatch);
  return check_one_answer(module, std::move(dispatch), Subgroups::AsScheduled, evaluation);
}

} // namespace ravel::spirv
