#pragma once

#include "oracles/oracle.h"
#include "oracles/spirv/evaluator/evaluate.h"

namespace ravel::spirv {

using BlockWatcher = std::function<void(uint32_t lane, Id label)>;

/// Evaluates a valid module that has the buffers of pipeline/buffers.h, and compares its traces with a case's.
///
/// It fails only on an execution that SPIR-V allows; trials.h says which are tried. A workgroup barrier outside uniform
/// control flow is a skip. A case has one answer however floats are implemented, so they excuse nothing.
oracles::Outcome judge_traces(const Module& module, const oracles::Input& input, const BlockWatcher& watcher = {});
/// Like `judge_traces`, for a module that a driver's result is to be compared with. It is also undecided if the traces
/// are right only because lanes meet where the module does not promise it.
oracles::Outcome judge_traces_for_driver(const Module& module, const oracles::Input& input);

/// A dispatch of a module that comes from no case.
struct ShaderRun {
  ir::Dimensions group_count{1, 1, 1};
  std::vector<std::vector<uint32_t>> buffers;
  /// The size of the subgroups that it will run in, or 0 if nothing says.
  uint32_t subgroup_size = 0;
  /// The binding of each buffer. If there are none, buffer n is binding n of set 0.
  std::vector<Binding> bindings;

  Binding binding(size_t n) const { return bindings.empty() ? Binding{0, static_cast<uint32_t>(n)} : bindings[n]; }
  /// The position of the buffer with that binding, if there is one.
  std::optional<size_t> position(Binding wanted) const;
};

/// The dispatch for a run. It looks for races, and gives each lane the steps that an original module may take.
Dispatch dispatch_of(const ShaderRun& run);

/// The evaluation of a run, as the standard for other implementations. It is undecided unless the module runs cleanly,
/// with no race, has no other buffers, and gives one result under every schedule that the run allows.
oracles::OrOutcome<Evaluation> reference_run(const Module& module, const ShaderRun& run,
                                             const BlockWatcher& watcher = {});
std::vector<uint32_t> words_in(const Evaluation& evaluation, Binding binding);
/// Compares what a run's buffers hold in the end, as `evaluator::compare_buffers` does.
oracles::Outcome compare_buffers(const Evaluation& expected, const ShaderRun& run,
                                 std::span<const std::vector<uint32_t>> actual);

/// A pass, or a wrong result that names the first word to differ.
oracles::Outcome compare_buffer(Binding binding, std::span<const uint32_t> expected, std::span<const uint32_t> actual);

/// The outcome for a difference that floats can explain.
oracles::Outcome left_to_floats(std::string detail);

/// Compares what a module leaves in a run's buffers with what it should.
oracles::Outcome judge_buffers(const Module& module, const ShaderRun& run,
                               std::span<const std::vector<uint32_t>> expected);
/// Judges a module that was made from another, given that other module's dispatch and evaluation.
oracles::Outcome judge_by(const Evaluation& expected, const Module& module, Dispatch dispatch);

} // namespace ravel::spirv
