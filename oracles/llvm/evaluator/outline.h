#pragma once

#include "oracles/artifact.h"
#include "oracles/outcome.h"
#include "oracles/search/observation.h"

#include <array>
#include <cstdint>
#include <unordered_set>
#include <vector>

namespace llvm {
class BasicBlock;
class Function;
} // namespace llvm

namespace ravel::llvm_ir {

using Blocks = std::unordered_set<const llvm::BasicBlock*>;

/// What a function and all its possible callees contain, as far as that guides the choice of inputs.
struct Outline {
  /// The blocks that can be reached from their function's entry, apart from those of OpenCL's work-item functions.
  std::vector<const llvm::BasicBlock*> blocks;
  /// How many of them end in `unreachable` with no call that may leave the program, so that no defined run reaches
  /// them.
  uint32_t dead_ends = 0;
  uint32_t instructions = 0;
  /// The constant operands that are numbers, apart from small integers, which made-up inputs have anyway.
  std::vector<search::Constant> constants;
  /// Whether it may write memory other than an `alloca`, or act outside the module.
  bool has_effect = false;
  /// Whether it uses LDS or a barrier.
  bool shares = false;
  /// For each dimension, whether it reads AMDGPU's id.
  std::array<bool, 3> reads_lane_id{};
  std::array<bool, 3> reads_group_id{};

  /// How many of the outline's blocks are among those that have run.
  uint32_t count(const Blocks& run) const;
  /// Whether the blocks that have run are all that a defined run could reach.
  bool is_covered_by(const Blocks& run) const { return count(run) + dead_ends >= blocks.size(); }
};

Outline outline_of(const llvm::Function& function);

struct KernelOutline {
  /// This keeps alive the parsed form that the outline's blocks belong to.
  oracles::ArtifactPtr module;
  Outline outline;
  /// The largest number of bytes for which any parameter is `dereferenceable`.
  uint64_t promised_bytes = 0;
};

/// Outlines a kernel, which the module must define.
oracles::OrOutcome<KernelOutline> outline_kernel(const oracles::Artifact& module, const std::string& name);

} // namespace ravel::llvm_ir
