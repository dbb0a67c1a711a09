#pragma once

#include "oracles/spirv/evaluator/convergence.h"
#include "oracles/spirv/evaluator/layout.h"
#include "oracles/spirv/evaluator/races.h"
#include "oracles/spirv/evaluator/values.h"

namespace ravel::spirv::evaluator {

/// What the lanes of a dispatch share.
struct Machine {
  const Layout& layout;
  const Dispatch& dispatch;
  Evaluation& evaluation;
  std::vector<Cell> group_cells;
  /// In the order of the layout's buffers.
  std::vector<std::span<Cell>> buffers;
  Accesses group_accesses;
  Accesses buffer_accesses;
};

/// One invocation. lane.cpp has its control flow, and lane_memory.cpp its pointers, loads and stores.
class Lane {
public:
  Lane(Machine& machine, const ir::Launch& launch, uint32_t number);
  /// A copy would go on working in the cells of its original.
  Lane(Lane&&) = default;

  /// Runs to a workgroup barrier, to the end, or until the evaluation has a stop.
  void run();
  bool finished() const { return next_ == nullptr; }
  /// Whether both have finished, or wait at one barrier in uniform control flow.
  bool is_with(const Lane& other) const;
  void stop(Incident::Reason reason, std::string_view message);

private:
  struct Frame {
    const Block* block;
    const Instruction* call;
  };

  void enter(Id label);
  void branch(Id label);
  Id switch_target(const Instruction& instruction);
  void call(const Instruction& instruction);
  void leave(const Instruction& instruction);

  void compute(const Instruction& instruction);
  void extended(const Instruction& instruction);

  void access_chain(const Instruction& instruction);
  void array_length(const Instruction& instruction);
  void load(Id pointer, std::span<Cell> value);
  void store(Id pointer, std::span<const Cell> value);
  /// The cells of a pointer that is about to be used.
  std::span<const Cell> follow(Id pointer);
  /// Empty after a stop. `bytes` has a bit for each byte of a word that is used.
  std::span<Cell> words_at(uint32_t region, uint64_t first, size_t count, bool writes, unsigned bytes = 0xf);
  /// The words of a buffer that hold a scalar.
  std::span<Cell> words_of_scalar(uint32_t region, const Type& scalar, uint64_t byte, bool writes);

  std::span<Cell> cells(Id value) const { return values_.cells(value); }
  /// The bits of a value on which the lane's course depends.
  uint64_t steer(Id value);
  /// Notes that the run depends on a value with these marks, of which there is at least one.
  void depend_on(Marks marks, std::string_view how);
  void lacks(const Instruction& instruction);

  Machine& machine_;
  const Layout& layout_;
  uint32_t number_;
  std::vector<Cell> cells_;
  Values values_;
  const Block* block_ = nullptr;
  const Instruction* next_ = nullptr;
  std::vector<Frame> frames_;
  uint64_t steps_ = 0;
  Convergence convergence_;
  /// Holds values on their way, as for phis and copies of memory.
  std::vector<Cell> in_transit_;
};

} // namespace ravel::spirv::evaluator
