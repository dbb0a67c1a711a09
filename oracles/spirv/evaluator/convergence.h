#pragma once

#include "pipeline/spirv/validator/module.h"

#include <vector>

namespace ravel::spirv::evaluator {

/// Follows one lane through constructs and calls, to decide which lanes are together by what SPIR-V guarantees.
///
/// Control flow is uniform at first, stays so while all lanes branch alike, and is uniform again at the merge block of
/// a construct that all entered in uniform control flow and left by that block. Nothing is promised at a continue
/// target or after a return. So take a lane's path, and cut out each construct that it left by its merge block: lanes
/// are in uniform control flow just when what remains is the same for all. This class keeps a hash of what remains.
///
/// Under maximal reconvergence, a loop's body is also cut out at its continue target, and a call at its return.
/// Then any lanes with one path are together, whatever the others do.
///
/// The selector of a branch is part of the path, since a driver may part lanes whose edges have one target.
class Convergence {
public:
  /// A construct or a call that the lane is in.
  struct Level {
    /// The header, or the block of the call.
    const Block* block = nullptr;
    /// The merge instruction or the call.
    const Instruction* opener = nullptr;
    uint64_t path_before = 0;
    uint64_t path_before_iteration = 0;
    uint64_t iteration = 0;

    bool is_loop() const { return opener->opcode == spv::Op::OpLoopMerge; }
    bool is_call() const { return opener->opcode == spv::Op::OpFunctionCall; }
  };

  explicit Convergence(bool maximal) : maximal_(maximal) {}

  uint64_t path() const { return path_; }
  /// The outermost comes first.
  std::span<const Level> levels() const { return levels_; }

  void open(const Block& header, const Instruction& merge);
  void select(uint64_t selector);
  void enter(const Block& block);
  void call(const Block& block, const Instruction& call);
  void leave_function();

private:
  bool maximal_;
  uint64_t path_ = 0;
  std::vector<Level> levels_;
};

} // namespace ravel::spirv::evaluator
