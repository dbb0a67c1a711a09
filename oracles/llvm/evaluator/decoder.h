#pragma once

#include "oracles/llvm/evaluator/values.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace ravel::llvm_ir {

Code decode(Machine& machine, const llvm::Function& function);
/// Why no run gets past a step, if that is because the evaluator lacks something.
std::optional<std::string> refusal_at(const Machine& machine, const Step& step);

/// Turns one function into steps. Vectors and aggregates become steps on their scalars.
class Decoder {
public:
  Decoder(Machine& target, const llvm::Function& function);
  Code finish() &&;

  Machine& machine;

  /// The first cell of a value.
  Slot slot(const llvm::Value* value);
  /// The slot of an operand of the current instruction. An intrinsic's argument comes with its attributes applied.
  Slot operand(unsigned position) {
    const auto found = constrained_arguments_.find(position);
    return found != constrained_arguments_.end() ? found->second : slot(current_->getOperand(position));
  }
  Slot result() { return slot(current_); }
  /// Adds cells for a constant or a temporary, and returns the slot of the first.
  Slot add_cells(std::span<const Cell> cells);
  const Shape& shape(const llvm::Value* value) { return shape(value->getType()); }
  const Shape& shape(llvm::Type* type);

  /// Appends a step of the current instruction.
  void add(Step step);
  void move(Slot to, Slot from, uint32_t cells);
  /// Adds a step that stops at poison or `undef` in a value that must have neither.
  void require_defined(Slot slot, uint32_t cells);
  /// Adds a step that checks a value which decides whether behaviour is defined, and so steers the run.
  void require_known(Slot slot);
  /// Applies, in place, what attributes such as `range` and `noundef` say of a value.
  void constrain(Slot slot, llvm::Type* type, const llvm::AttributeSet& attributes);
  /// A copy of a value with its attributes applied, or the value itself if there is nothing to apply.
  Slot constrained(const llvm::Value* value, const llvm::AttributeSet& attributes);
  /// Makes the current instruction one that stops a run as unsupported.
  void refuse() { refused_ = true; }

private:
  void decode_instruction(const llvm::Instruction& instruction);
  bool decode_terminator(const llvm::Instruction& instruction);
  void decode_entry();
  void decode_phi(const llvm::PHINode& phi);
  void decode_return(const llvm::ReturnInst& exit);
  /// Adds a step that stops a run as unsupported, if the audit has an objection.
  bool object(const std::optional<std::string>& objection);
  void apply_metadata(const llvm::Instruction& instruction);
  void add_edge(const llvm::BasicBlock* target);
  /// Makes an edge reset the iteration counter of each cycle that it enters.
  void reset_counters(Step& edge, const llvm::BasicBlock* target) const;

  const llvm::Function& function_;
  Code code_;
  llvm::DenseMap<const llvm::Value*, Slot> slots_;
  std::unordered_map<const llvm::Type*, std::optional<Shape>> shapes_;
  /// Each edge's step, with its target.
  std::vector<std::pair<size_t, const llvm::BasicBlock*>> edges_;
  /// The cells that each `undef` or poison operand of a phi has been given, so that the phi's many edges share them.
  llvm::DenseMap<std::pair<const llvm::Value*, const llvm::Value*>, Slot> phi_constants_;
  llvm::SmallDenseMap<unsigned, Slot> constrained_arguments_;
  const llvm::Instruction* current_ = nullptr;
  uint32_t place_ = 0;
  bool refused_ = false;
};

// Each of these decodes one family of instructions, and returns false if the instruction is not of that family.
bool decode_buffer(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_arithmetic(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_aggregate(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_memory(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_block(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_pointer(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_stack(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_assumption(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_amdgpu(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_wave(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_assembly(Decoder& decoder, const llvm::Instruction& instruction);
bool decode_call(Decoder& decoder, const llvm::Instruction& instruction);

/// The steps that load a value of this shape into `cells`, or store it from there.
std::vector<Step> transfer(Decoder& decoder, bool writes, Slot pointer, Slot cells, const Shape& shape,
                           llvm::Align alignment);

/// Applies `nnan`, `ninf` and `nsz` to the result of a `phi`, a `select` or a call, which only passes a value on.
void apply_float_flags(Decoder& decoder, const llvm::Instruction& instruction);

/// Applies `step.op`. `list` holds the width of each operand.
const Step* run_scalar(Machine& machine, const Step& step, Cell* frame);

/// The intrinsic that an instruction calls, or 0.
inline unsigned intrinsic_id(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call ? call->getIntrinsicID() : 0;
}

/// Makes the constant segments through which an AMDGPU kernel can read its arguments and `machine.lane.launch`.
void describe_launch(Machine& machine, const llvm::Function& kernel, std::span<const Cell> arguments);

} // namespace ravel::llvm_ir
