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
/// The same for a module that a driver is to be held to. It is also undecided if the traces are right only because
/// lanes meet where the module does not promise it.
oracles::Outcome judge_traces_for_driver(const Module& module, const oracles::Input& input);

/// A dispatch of a module that comes from no case. Buffer n is binding n of set 0.
struct ShaderRun {
  ir::Dimensions group_count{1, 1, 1};
  std::vector<std::vector<uint32_t>> buffers;
  /// The size of the subgroups that it will run in, or 0 if nothing says.
  uint32_t subgroup_size = 0;
};

/// The evaluation of a run, as the standard for other implementations. Undecided unless the module runs cleanly, with
/// no race, has no other buffers, and gives one result under every schedule that the run allows.
oracles::OrOutcome<Evaluation> reference_run(const Module& module, const ShaderRun& run,
                                             const BlockWatcher& watcher = {});
std::vector<uint32_t> words_in(const Evaluation& evaluation, Binding binding);
/// A pass if the words are equal, and a wrong result for the first difference that floats cannot explain. Any other
/// difference is undecided.
oracles::Outcome compare_buffer(const Evaluation& expected, Binding binding, std::span<const uint32_t> actual);

/// A pass, or a wrong result that names the first word to differ.
oracles::Outcome compare_buffer(Binding binding, std::span<const uint32_t> expected, std::span<const uint32_t> actual);

/// The outcome for a difference that floats can explain.
oracles::Outcome left_to_floats(std::string detail);

/// Compares what a module leaves in a run's buffers with what it should. A difference that floats can explain is
/// undecided, here and in `judge_against`.
oracles::Outcome judge_buffers(const Module& module, const ShaderRun& run,
                               std::span<const std::vector<uint32_t>> expected);

/// Runs one group of each module on the same made-up buffers, and compares what they leave there. Undecided unless
/// `original` runs cleanly, and has one result in subgroups of 32.
oracles::Outcome judge_against(const Module& module, const Module& original);
/// The same on a given run.
oracles::Outcome judge_against(const Module& module, const Module& original, const ShaderRun& run);

} // namespace ravel::spirv
