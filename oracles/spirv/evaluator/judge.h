#pragma once

#include "oracles/oracle.h"
#include "oracles/spirv/evaluator/evaluate.h"

namespace ravel::spirv {

using BlockWatcher = std::function<void(uint32_t lane, Id label)>;

/// Evaluates a valid module that has the buffers of pipeline/buffers.h, and compares its traces with a case's.
///
/// It fails only on an execution that SPIR-V allows. So the use of an undefined value is `poison` if some junk makes
/// the traces wrong, and otherwise undecided. A barrier outside uniform control flow is a skip.
oracles::Outcome judge_traces(const Module& module, const oracles::Input& input, const BlockWatcher& watcher = {});

/// A dispatch of a module that comes from no case. Buffer n is binding n of set 0.
struct ShaderRun {
  ir::Dimensions group_count{1, 1, 1};
  std::vector<std::vector<uint32_t>> buffers;
};

/// What the run leaves in its buffers. Undecided unless the module runs cleanly, with no race, and has no other
/// buffers.
oracles::OrOutcome<std::vector<std::vector<uint32_t>>> buffers_after(const Module& module, const ShaderRun& run,
                                                                     const BlockWatcher& watcher = {});
/// A pass, or a wrong result that names the first word to differ.
oracles::Outcome compare_buffer(Binding binding, std::span<const uint32_t> expected, std::span<const uint32_t> actual);

/// Compares what a module leaves in a run's buffers with what it should.
oracles::Outcome judge_buffers(const Module& module, const ShaderRun& run,
                               std::span<const std::vector<uint32_t>> expected);

/// Runs one group of each module on the same made-up buffers, and compares what they leave there. Undecided unless
/// `original` runs cleanly.
oracles::Outcome judge_against(const Module& module, const Module& original);

} // namespace ravel::spirv
