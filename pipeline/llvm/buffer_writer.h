#pragma once

#include "pipeline/buffers.h"
#include "pipeline/llvm/function_writer.h"

namespace ravel::llvm_ir {

/// The base of the writers whose code reaches the buffers through plain pointers. Each callee takes them before its own
/// parameters: `%input`, the lane's `%row` and `%slice`, those of `%global`, `%array` and `%frame` that the program
/// has, and `%lane`.
class BufferWriter : public FunctionWriter {
public:
  BufferWriter(const ir::Case& subject, ir::FunctionId id, Values values, Declarations& declarations,
               pipeline::PlainOutput* plain = nullptr, const WaveSpelling& waves = {})
      : FunctionWriter(subject, id, values, declarations, waves), plain_(plain) {}

  /// A function's symbol, as in `@f2`.
  std::string symbol(ir::FunctionId id) const;
  /// What a callee takes before its own parameters, which is also what a caller passes.
  virtual std::vector<std::string> context() const;
  /// What follows the linkage in a definition or declaration, as in `i32 @f2(ptr %input, ...)`.
  std::string signature() const;
  /// The attributes that the function's definition and its calls need, with a blank before each.
  virtual std::string_view call_attributes() const { return ""; }

protected:
  virtual std::string kernel_signature() const;
  /// The lane's number, in the entry function, which is given `%input` and `%trace`.
  virtual std::string lane_number() { return "%lane"; }
  /// Whether callees need `%lane` to find their ids.
  virtual bool passes_lane() const { return true; }

  /// How the name of an intrinsic spells the stack's pointer type.
  virtual std::string_view stack_mangling() const { return "p0"; }

  void prologue() override;
  /// These two compute the ids from `%lane`.
  std::string lane_id(uint32_t dimension) override;
  std::string group_id(uint32_t dimension) override;
  std::string input(const std::string& word) override;
  std::string lane_input(uint32_t word) override;
  std::string array_word(const std::string& word) override;
  std::string memory(ir::Type pointer) override;
  std::string frame_slot(uint64_t slot) override;
  void record(ir::Tag tag, ir::ValueId id) override;
  std::vector<std::string> call(const ir::Instruction& instruction) override;
  void leave(std::span<const ir::ValueId> results) override;

  /// The function that a call reaches: a symbol, or a pointer picked by the first operand.
  std::string callee(const ir::Instruction& instruction);
  /// The arguments of a call, separated by commas: the `context`, and then the call's own.
  std::string arguments(const ir::Instruction& instruction) const;

  /// The layout of the plain stores, or null unless they take the place of the trace.
  pipeline::PlainOutput* plain() const { return plain_; }
  /// With plain stores: each half of a value that is to be stored, and the first word of its row.
  std::vector<std::pair<std::string, uint32_t>> plain_stores(ir::Tag tag, ir::ValueId id);
  /// Writes `x * factor + offset`. With plain stores, a multiplication by 1 and an addition of 0 are left out.
  std::string affine(const std::string& x, size_t factor, size_t offset);
  /// Starts the entry function with the array and the frame, if the program has them.
  void allocate_stack();
  /// The pointers to the array and the frame, as a callee takes them.
  std::vector<std::string> stack_context() const;
  /// A pointer to a word of a buffer, spelled with its type.
  std::string word_at(std::string_view base, const std::string& word);

private:
  std::string digit(uint32_t unit, const ir::Dimensions& sizes, uint32_t dimension);

  pipeline::PlainOutput* plain_;
};

} // namespace ravel::llvm_ir
