#pragma once

#include "oracles/spirv/evaluator/arithmetic.h"
#include "oracles/spirv/evaluator/convergence.h"
#include "oracles/spirv/evaluator/layout.h"
#include "oracles/spirv/evaluator/races.h"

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

/// One invocation. lane.cpp has its control flow, and lane_values.cpp the instructions that compute or move values.
class Lane {
public:
  Lane(Machine& machine, const ir::Launch& launch, uint32_t number);

  /// Runs to a workgroup barrier, to the end, or until the evaluation has a stop.
  void run();
  bool finished() const { return next_ == nullptr; }
  /// Whether both have finished, or wait at one barrier in uniform control flow.
  bool is_with(const Lane& other) const;
  void stop(Incident::Reason reason, std::string_view message);

private:
  struct Scalar {
    uint64_t bits;
    bool undefined;
  };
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
  void apply(const Arithmetic& arithmetic, Id result, std::span<const Id> operands);
  void extended(const Instruction& instruction);
  void select(const Instruction& instruction);
  void fold_booleans(const Instruction& instruction);
  void construct(const Instruction& instruction);
  void shuffle(const Instruction& instruction);
  void index_vector(const Instruction& instruction);
  void access_chain(const Instruction& instruction);
  void store(Id pointer, std::span<const Cell> value);
  /// What a pointer points to. Empty after a stop.
  std::span<Cell> memory(Id pointer, bool writes = false);
  /// The part of a composite that literal indexes name.
  std::span<Cell> part(Id composite, std::span<const uint32_t> indexes);

  std::span<Cell> cells(Id value);
  /// A scalar stands for all components.
  Scalar read(Id value, uint32_t component = 0) const;
  void write(Id value, uint32_t component, Scalar scalar);
  /// The bits of a value on which the lane's course depends.
  uint64_t steer(Id value);
  void used_undefined(std::string_view how);
  void lacks(const Instruction& instruction);

  Machine& machine_;
  const Layout& layout_;
  uint32_t number_;
  std::vector<Cell> cells_;
  const Block* block_ = nullptr;
  const Instruction* next_ = nullptr;
  std::vector<Frame> frames_;
  uint64_t steps_ = 0;
  Convergence convergence_;
  std::vector<Cell> phi_values_;
};

} // namespace ravel::spirv::evaluator
