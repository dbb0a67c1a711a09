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

/// What a function and all that it may call hold, as far as that guides the choice of inputs.
struct Outline {
  /// Those that a path from their function's start leads to, apart from those of OpenCL's work-item functions.
  std::vector<const llvm::BasicBlock*> blocks;
  /// How many of them end in `unreachable` with no call that may leave the program, so that no defined run has them.
  uint32_t dead_ends = 0;
  uint32_t instructions = 0;
  /// Its operands that are numbers, apart from small integers, which made-up inputs have anyway.
  std::vector<search::Constant> constants;
  /// Whether it may write memory other than an `alloca`, or act outside the module.
  bool has_effect = false;
  /// Whether it uses LDS or a barrier.
  bool shares = false;
  /// For each dimension, whether it reads AMDGPU's id.
  std::array<bool, 3> reads_lane_id{};
  std::array<bool, 3> reads_group_id{};

  /// How many of its blocks are among these.
  uint32_t count(const Blocks& run) const;
  /// Whether these are all that a defined run could have.
  bool is_covered_by(const Blocks& run) const { return count(run) + dead_ends >= blocks.size(); }
};

Outline outline_of(const llvm::Function& function);

struct KernelOutline {
  /// It keeps the parsed form that the outline's blocks belong to.
  oracles::ArtifactPtr module;
  Outline outline;
  /// The most that any parameter is `dereferenceable` for.
  uint64_t promised_bytes = 0;
};

/// The module must define the kernel.
oracles::OrOutcome<KernelOutline> outline_kernel(const oracles::Artifact& module, const std::string& name);

} // namespace ravel::llvm_ir
