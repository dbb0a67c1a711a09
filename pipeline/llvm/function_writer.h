#pragma once

#include "ir/case.h"
#include "pipeline/memory_form.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <span>

namespace ravel::llvm_ir {

/// What block parameters become: phis, or the stack slots of the function's `MemoryForm`.
enum class Values : uint8_t { Phis, Slots, Demoted };

/// How a flavour that has waves spells their ops.
struct WaveSpelling {
  /// Whether reductions are `llvm.amdgcn.wave.reduce`, which came with LLVM 22, and scans use DPP. Otherwise both are
  /// loops.
  bool intrinsics = false;
  /// The `syncscope` of atomics. It is empty for the scope of the whole system.
  std::string atomic_scope = "workgroup";
};

/// The lines that a module needs at its top level, such as `declare i32 @llvm.ctpop.i32(i32)`.
using Declarations = std::set<std::string>;

/// For a program with a frame, the line that defines `%Frame`. It must come before the functions.
std::string frame_definition(const ir::Program& program, std::string_view stack_pointer,
                             std::string_view buffer_pointer);

/// Writes the body of one function: its graph, its values and its pure ops. A flavour derives from it, to say how a
/// lane reaches its ids, its inputs and its trace. Operands travel as text, such as `%v3` or `7`.
///
/// Block n is called `bn`, and blocks keep their order. The graph is the case's after `pipeline::expand`, with one
/// exception: LLVM gives a phi one value for each predecessor, so an edge gets a block of its own if an earlier edge of
/// its terminator has the same target and other arguments.
class FunctionWriter {
public:
  FunctionWriter(const ir::Case& subject, ir::FunctionId id, Values values, Declarations& declarations,
                 const WaveSpelling& waves = {});
  virtual ~FunctionWriter() = default;

  /// Writes the function, and returns the text that stands between its braces. Call it only once.
  std::string body();
  /// The function's own parameters, as in `i32 %a0`.
  std::vector<std::string> parameters() const;

protected:
  // What a flavour supplies. Each of these may end the current block and `start_block` another.

  /// Starts the entry block, after the stack slots of the variables.
  virtual void prologue() = 0;
  /// Starts each block. For the entry block it is called after `prologue`.
  virtual void enter(ir::BlockId /*block*/) {}
  virtual std::string lane_id(uint32_t dimension) = 0;
  virtual std::string group_id(uint32_t dimension) = 0;
  /// Reads a uniform input. `word` is its position, an `i32` that is in range.
  virtual std::string input(const std::string& word) = 0;
  virtual std::string lane_input(uint32_t word) = 0;
  /// A pointer to a word of the array, with its type, as in `ptr %v3`. `word` is an `i32` that is in range.
  virtual std::string array_word(const std::string& word) = 0;
  /// The start of the memory that a pointer of this type leads to. The type must not be the flat pointer.
  virtual std::string memory(ir::Type pointer) = 0;
  /// A pointer, with its type, to a slot of the program's frame.
  virtual std::string frame_slot(uint64_t slot) = 0;
  virtual void record(ir::Tag tag, ir::ValueId value) = 0;
  /// Writes an op in which lanes interact, or `wave_lane`, and returns its result if it has one. Only a flavour that
  /// has waves may be given one.
  virtual std::string interact(const ir::Instruction& instruction);
  /// Writes a `call` or `call_indirect`, and returns its results.
  virtual std::vector<std::string> call(const ir::Instruction& instruction) = 0;
  /// Writes a `return`, which ends the current block.
  virtual void leave(std::span<const ir::ValueId> results) = 0;
  /// Ends the current block with a `yield`. Only a flavour that can suspend may be given one.
  virtual void yield(const ir::Terminator& terminator);
  /// What follows the type of an `alloca`, as in `, addrspace(5)`, and the type of its result.
  virtual std::string_view stack_suffix() const { return ""; }
  virtual std::string_view stack_pointer() const { return "ptr"; }
  virtual std::string_view buffer_pointer() const { return "ptr"; }

  // The rest of this section is what a flavour writes its code with.

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    write(format, fmt::make_format_args(args...));
  }
  /// Writes an instruction that has a result, and returns that.
  template <class... Args>
  std::string value(fmt::format_string<Args...> format, Args&&... args) {
    return define(format, fmt::make_format_args(args...));
  }
  /// Calls a function of LLVM's own, and declares it. Each argument is a type, one space and an operand.
  std::string intrinsic(std::string_view type, std::string_view name, std::span<const std::string> arguments = {});
  void declare(std::string text) { declarations_.insert(std::move(text)); }
  std::string new_label();
  void start_block(const std::string& label);
  /// Passes an edge's arguments from the current block, and returns the label to branch to, as in `%b3`.
  std::string take(const ir::Edge& edge);

  std::string type_name(ir::Type type) const;
  /// The type of a function with these results: `void`, one type, or a structure of several.
  std::string result_type(std::span<const ir::Type> types) const;
  const std::string& operand(ir::ValueId id) const { return operands_[id]; }
  /// An operand with its type, as in `i32 %v3`.
  std::string typed(ir::ValueId id) const;
  /// The low and high `i32` of a value, zero-extended.
  std::array<std::string, 2> halves(ir::ValueId id);
  /// `pack` makes several values into one of their `result_type`, spelled with that type. `unpack` takes it apart
  /// again.
  std::string pack(std::span<const ir::ValueId> ids);
  std::vector<std::string> unpack(const std::string& packed, std::span<const ir::Type> types);

  const ir::Case& subject() const { return subject_; }
  const ir::Function& function() const { return expanded_ ? *expanded_ : subject_.program.functions[id_]; }
  ir::FunctionId function_id() const { return id_; }
  bool is_entry() const { return id_ == ir::entry_function; }

private:
  struct BlockText {
    /// For each parameter, the entries of its phi.
    std::vector<std::string> incoming;
    std::string code;
  };

  void write(fmt::string_view format, fmt::format_args arguments);
  std::string define(fmt::string_view format, fmt::format_args arguments);
  void write_block(ir::BlockId id, bool has_predecessor);
  void load(ir::ValueId id);
  void store(std::optional<pipeline::VariableId> variable, ir::ValueId id);
  void receive(ir::BlockId id, ir::ValueId parameter);
  void write_terminator(const ir::Terminator& terminator);
  void write_instruction(const ir::Instruction& instruction);
  std::string compute(const ir::Instruction& instruction);
  std::string arithmetic(const ir::Instruction& instruction);
  std::string high_product(const ir::Instruction& instruction);
  std::string composite(const ir::Instruction& instruction);
  std::string constant(ir::Type type, uint64_t bits);
  std::string flatten(ir::Type from, const std::string& pointer);
  std::string copy(const ir::Instruction& instruction);
  std::string masked(ir::ValueId id, uint64_t count);
  void find_wrapped_values();
  void wrap(ir::ValueId id);

  const ir::Case& subject_;
  ir::FunctionId id_;
  std::optional<ir::Function> expanded_;
  /// The function's stack slots. There are none with `Values::Phis`.
  std::optional<pipeline::MemoryForm> slots_;
  Declarations& declarations_;
  IndexVector<ir::ValueId, std::string> operands_;
  /// For each value, a bit for each `Copy` spelling that is used on it. Two of those need the value wrapped in a struct
  /// or a vector.
  IndexVector<ir::ValueId, uint8_t> wrappers_;
  IndexVector<ir::BlockId, BlockText> blocks_;
  /// What the current block's checks for overflow have computed besides their flags, by the op and its operands.
  std::map<std::pair<ir::Op, std::vector<ir::ValueId>>, std::string> checked_;
  std::string* code_ = nullptr;
  std::string label_;
  uint32_t names_ = 0;
};

} // namespace ravel::llvm_ir
