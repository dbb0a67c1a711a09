#pragma once

#include "ir/ops.h"
#include "ir/types.h"

#include <optional>
#include <string>
#include <vector>

namespace ravel::ir {

struct Instruction {
  Op op = Op::Const;
  /// Only a call can have more than one result.
  std::vector<ValueId> results;
  std::vector<ValueId> operands;
  uint64_t immediate = 0;
  /// A `call` has one callee. A `call_indirect` has a power of two of them, all with one signature.
  std::vector<FunctionId> callees;

  bool operator==(const Instruction&) const = default;
};

/// The arguments move into the target's parameters all at once. Two edges of one terminator may share a target and
/// still differ in their arguments.
struct Edge {
  BlockId target{};
  std::vector<ValueId> arguments;

  bool operator==(const Edge&) const = default;
};

enum class TerminatorKind : uint8_t {
  /// Takes its one edge.
  Br,
  /// Takes edge 0 if its `i1` operand is true, and otherwise edge 1.
  CondBr,
  /// Takes edge i + 1 if its `i32` operand equals `case_values[i]`, and edge 0 if it equals none.
  Switch,
  /// The operands are the function's results.
  Return,
  Unreachable,
  /// Takes its one edge, then suspends the whole stack, handing out its integer operand.
  Yield,
};

struct Terminator {
  TerminatorKind kind = TerminatorKind::Unreachable;
  std::vector<ValueId> operands;
  std::vector<Edge> edges;
  std::vector<uint32_t> case_values;

  static Terminator br(Edge edge) { return {TerminatorKind::Br, {}, {std::move(edge)}}; }
  static Terminator cond_br(ValueId condition, Edge if_true, Edge if_false) {
    return {TerminatorKind::CondBr, {condition}, {std::move(if_true), std::move(if_false)}};
  }
  static Terminator ret(std::vector<ValueId> results) { return {TerminatorKind::Return, std::move(results)}; }
  static Terminator yield(ValueId value, Edge resume) { return {TerminatorKind::Yield, {value}, {std::move(resume)}}; }

  bool operator==(const Terminator&) const = default;
};

struct Block {
  std::vector<ValueId> parameters;
  std::vector<Instruction> instructions;
  Terminator terminator;
  /// SPIR-V's declarations: `merge` alone heads a selection, both head a loop. They never change what a lane does.
  std::optional<BlockId> merge;
  std::optional<BlockId> continue_target;

  bool operator==(const Block&) const = default;
};

/// In SSA form: each value has one definition, which dominates its uses. A block that cannot be reached uses only
/// values from earlier in itself or from the entry block. Blocks may stand in any order after the entry block.
struct Function {
  std::string name;
  std::vector<Type> result_types;
  IndexVector<BlockId, Block> blocks;
  IndexVector<ValueId, Type> value_types;

  const std::vector<ValueId>& parameters() const { return blocks[entry_block].parameters; }
  Type type(ValueId value) const { return value_types[value]; }

  bool operator==(const Function&) const = default;
};

/// The words that the lanes of one group share. They start unwritten.
struct SharedMemory {
  /// The number of words: a power of two, or 0 if unused.
  uint32_t words = 0;
  /// The type of each word: `i32` or `i64`.
  Type type = Type::I32;
  /// Whether the words lie in a buffer, and not in the group's own memory on the chip.
  bool global = false;

  bool operator==(const SharedMemory&) const = default;
};

/// Where lanes that have parted are together again. docs/waves.md has the rules.
enum class Reconvergence : uint8_t {
  /// At a branch's post-dominator, and after a call. Lanes meet only as a whole wave.
  PostDominators,
  /// At merge blocks, which is all that SPIR-V promises by itself. Lanes meet only as a whole group.
  Merges,
  /// At merge blocks and continue targets, and after a call. Any lanes that are together may meet.
  Maximal,
};

struct Program {
  IndexVector<FunctionId, Function> functions;
  /// The size of each lane's zeroed array of `i32`, which all its functions share: a power of two, or 0 if unused.
  uint32_t array_words = 0;
  /// The size of each lane's own global memory, which only pointers reach: a power of two, or 0 if unused. It starts as
  /// the lane's row of inputs, over and over.
  uint32_t global_words = 0;
  /// Whether floats round as IEEE 754 says, with its infinities and NaNs. Otherwise every result must be exact.
  bool ieee_floats = false;
  /// The type of each slot that `save` and `restore` name. Each lane has its own, and they start as poison.
  std::vector<Type> frame;
  SharedMemory shared;
  Reconvergence reconvergence = Reconvergence::PostDominators;

  bool operator==(const Program&) const = default;
};

/// Visits each value that a terminator reads, as a reference.
template <class TerminatorType, class Visit>
void for_each_terminator_use(TerminatorType& terminator, Visit&& visit) {
  for (auto& value : terminator.operands)
    visit(value);
  for (auto& edge : terminator.edges)
    for (auto& value : edge.arguments)
      visit(value);
}

/// Visits each value that a block reads, as a reference.
template <class BlockType, class Visit>
void for_each_use(BlockType& block, Visit&& visit) {
  for (auto& instruction : block.instructions)
    for (auto& value : instruction.operands)
      visit(value);
  for_each_terminator_use(block.terminator, visit);
}

/// Visits each value that a block defines, in order, as a reference.
template <class BlockType, class Visit>
void for_each_definition(BlockType& block, Visit&& visit) {
  for (auto& value : block.parameters)
    visit(value);
  for (auto& instruction : block.instructions)
    for (auto& value : instruction.results)
      visit(value);
}

/// The features of the program's types and ops, including those in code that cannot run.
Features features_of(const Program& program);
/// Whether the program has an op with this effect, even in code that cannot run.
bool has_effect(const Program& program, Effect effect);
/// Whether the program has an exact wave op or a barrier, so that it matters which lanes are together.
bool lanes_meet(const Program& program);
/// Whether a lane needs the others of its group.
bool lanes_interact(const Program& program);
size_t block_count(const Program& program);
size_t instruction_count(const Program& program);
std::vector<Type> types_of(const Function& function, std::span<const ValueId> values);

} // namespace ravel::ir
