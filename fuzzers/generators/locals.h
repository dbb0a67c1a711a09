#pragma once

#include "fuzzers/generators/values.h"
#include "ir/shapes_analysis.h"

namespace ravel::fuzzers {

/// One function's variables of the kind that people declare: numbers, flags and states that are overwritten on some
/// paths, copied to one another, tested, and read long after.
///
/// Unlike the variables of `Values` they forget their past, so a compiler can often tell what they hold. That is what
/// sets constant propagation, jump threading and their kin to work.
class Locals {
public:
  Locals(const ir::ShapeAnalysis& analysis, Values& values)
      : analysis_(analysis), values_(values), choices_(values.choices()) {}

  /// Declares as many locals as the swarm asks for, in the first block. `all_uniform` says that every branch of the
  /// function must be uniform.
  void declare(bool all_uniform);
  /// Makes a parameter of the function one of the locals.
  void adopt(ir::ValueId parameter);
  /// Lets the blocks that `test` dominates, and those of its cycle, read a loop's counter.
  void add_counter(ir::ValueId counter, ir::BlockId test) { counters_.push_back({counter, test}); }

  void write_statement(ir::BlockId block);
  /// Assigns the value to a local of its type. Returns false if there is none.
  bool receive(ir::ValueId value);
  std::optional<ir::ValueId> pick(ir::Type type);
  /// Lets the trace see nearly all of the locals, by an `emit` of each or by way of the first variable of `Values`.
  void show_all(bool emit);

  /// Writes a condition on a local, for a reachable block. It also adds an assignment, on some paths to that block,
  /// which changes the condition's outcome.
  std::optional<ir::ValueId> test(ir::BlockId block, bool uniform, uint32_t chance);
  /// Writes a condition on a small input or a loop's counter.
  ir::ValueId test_small(ir::BlockId block, bool uniform, uint32_t chance);
  /// Assigns a constant on some paths to a reachable block, and not on all. Fails if it finds no place for that.
  bool set_on_the_way(ir::BlockId block, ir::ValueId variable, uint64_t bits);

private:
  enum class Kind : uint8_t { Number, Flag, State };
  struct Local {
    ir::ValueId id;
    bool uniform;
    Kind kind;
    /// The first value of a flag or a state.
    uint32_t initial = 0;
  };
  struct Counter {
    ir::ValueId id;
    ir::BlockId test;
  };

  void declare_one(Kind kind, bool uniform);
  std::optional<Local> find(ir::Type type, bool uniform, std::optional<ir::ValueId> except = std::nullopt);
  std::optional<ir::ValueId> counter(ir::BlockId block);
  ir::ValueId small_input(bool uniform);
  uint32_t small_number();
  ir::ValueId number(ir::BlockId block, bool uniform);
  ir::ValueId compare_numbers(ir::BlockId block, ir::ValueId first, bool uniform);
  ir::ValueId load(ir::BlockId block, bool uniform);
  void assign_number(ir::BlockId block, const Local& local);
  void assign_flag(ir::BlockId block, const Local& local);
  void assign_other(const Local& local);
  void show(const Local& local, bool emit);

  const ir::ShapeAnalysis& analysis_;
  Values& values_;
  Choices& choices_;
  std::vector<Local> locals_;
  /// Inputs from 0 to 7 that are read once, like a kernel's arguments. Tests of one are related in ways that a compiler
  /// can work out.
  std::vector<Value> small_inputs_;
  std::vector<Counter> counters_;
};

} // namespace ravel::fuzzers
