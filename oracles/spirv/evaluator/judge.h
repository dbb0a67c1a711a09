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

/// For modules that come from no case: runs one group of each on the same made-up buffers, and compares what they
/// leave there. Undecided unless `original` runs cleanly.
oracles::Outcome judge_against(const Module& module, const Module& original);

} // namespace ravel::spirv
