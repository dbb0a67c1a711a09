#pragma once

// Drives `llvm-reduce` and `spirv-reduce`. Their test is a script that only hands each candidate to this process, where
// a worker that is already open checks it.

#include "harness/findings/finding.h"
#include "harness/workers/workers.h"

namespace ravel::harness {

struct OutsideReduction {
  /// Says of each candidate whether it is to be kept.
  std::function<std::vector<bool>(std::span<const InputFile>)> judge;
  /// How many candidates `llvm-reduce` may offer at once.
  uint32_t jobs = 1;
  /// Keeps `llvm-reduce` to those of its passes that only remove code, and leave attributes and types alone.
  bool only_removes = false;
  size_t max_candidates = SIZE_MAX;
  /// How long the tool may take to offer its next candidate.
  std::optional<double> patience_seconds;
};

/// Shrinks a failure's LLVM IR or SPIR-V, with the tool of the failure's own build, or its OpenCL C or GLSL. SPIR-V
/// comes back as a binary, and any other file as it is. Once the workers are stopping or the candidates or the patience
/// are used up, the result is the last one that was kept.
Result<InputFile> reduce_outside(Workers& workers, const Failure& failure, const OutsideReduction& reduction);

} // namespace ravel::harness
