#pragma once

#include "fuzzers/generators/inputs.h"
#include "ir/term.h"

#include <map>

namespace ravel::fuzzers {

struct Value {
  ir::ValueId id;
  /// Whether it is computed from constants, uniform words and group ids alone. It may still differ between lanes that
  /// took different paths.
  bool uniform;
};

/// Chances are counted in 32nds.
constexpr uint32_t certain = 32;
constexpr uint32_t even_chance = certain / 2;
/// Whether a chance is so close to even that a condition of unknown odds will do for it.
constexpr bool is_balanced(uint32_t chance) { return chance >= 9 && chance <= certain - 9; }

/// Writes the instructions of one function, and knows which values a block may use.
///
/// The function is not yet in SSA form. A variable is set in the first block and assigned anywhere. Nearly every
/// assignment is invertible, and each return folds all variables into its result, so a wrong value reaches the trace.
class Values {
public:
  Values(ir::Function& function, const Swarm& swarm, InputPlan& plan, bool reads_ids, Choices& choices);

  /// Starts a block, which may use what was offered up to the end of `dominator`. Blocks come in the preorder of
  /// their dominator tree. If `stay_empty`, its constants go to the first block, unless the case is sparse.
  void enter(ir::BlockId block, ir::BlockId dominator, bool stay_empty);
  /// Sends new instructions to the end of what another block has so far. Returns the block that they went to before.
  ir::BlockId write_to(ir::BlockId block) { return std::exchange(block_, block); }
  ir::Type type(ir::ValueId value) const { return function_.type(value); }
  bool reads_ids() const { return reads_ids_; }
  const Swarm& swarm() const { return swarm_; }
  Choices& choices() const { return choices_; }
  /// The value as a `Term`, for writing formulas at the end of the current block.
  ir::Term term(ir::ValueId value) const { return {function_, block_, value}; }

  ir::ValueId op(ir::Op op, ir::Type result, std::vector<ir::ValueId> operands = {}, uint64_t immediate = 0);
  /// An op on a value and a constant of its type.
  ir::ValueId op(ir::Op op, ir::ValueId value, uint64_t bits);
  void effect(ir::Op op, std::vector<ir::ValueId> operands, uint64_t immediate = 0);
  void assign(ir::ValueId variable, ir::Op op, std::vector<ir::ValueId> operands, uint64_t immediate = 0);
  void assign(ir::ValueId variable, ir::Op op, uint64_t bits);
  /// A new variable that nothing has assigned yet, and that is not among `variables`.
  ir::ValueId declare(ir::Type type) { return function_.value_types.add(type); }
  /// Overwrites a variable with a constant, in the current block or at the end of what another has so far.
  void set(ir::ValueId variable, uint64_t bits) { set_in(block_, variable, bits); }
  void set_in(ir::BlockId block, ir::ValueId variable, uint64_t bits);
  /// Overwrites a variable with a value. `fold_plain_copies` must be run on the finished function.
  void move(ir::ValueId variable, ir::ValueId value);
  ir::ValueId constant(ir::Type type, uint64_t bits);
  ir::ValueId any_constant(ir::Type type);
  ir::ValueId copy(ir::ValueId value);
  /// A value of another type that changes when `value` does.
  ir::ValueId convert(ir::ValueId value, ir::Type to);
  /// Writes a comparison, or its opposite if `negate`. `op` is one of `eq`, `ult`, `slt` and, where neither value is a
  /// NaN, `flt`.
  ir::ValueId compare(ir::Op op, ir::ValueId a, ir::ValueId b, bool negate);

  ir::ValueId input(bool uniform, Word word = {});
  /// Reads the uniform input word at a position that is computed at run time.
  ir::ValueId input_at(ir::ValueId position);
  /// An `i32` with well-mixed bits that stays the same for a lane.
  ir::ValueId source(bool uniform);
  /// An `i32` variable if there is one, and otherwise a value from `source`.
  ir::ValueId data(bool uniform);
  /// An `i1` that is true with about this chance, if the bits of `word` are well mixed.
  ir::ValueId test(ir::ValueId word, bool uniform, uint32_t chance = even_chance);
  /// Picks a variable, or a value that was passed to `offer`. It writes no instruction.
  std::optional<ir::ValueId> existing(ir::Type type, bool uniform);
  ir::ValueId operand(ir::Type type, bool uniform);
  /// A value from new input words, all of whose bits vary and which is often an extreme.
  ir::ValueId fresh(ir::Type type, bool uniform);
  /// A compare of two values of a type that has compares, or a check for overflow. A vector gives a mask.
  ir::ValueId relation(ir::Type type, bool uniform);
  /// A `relation` on any type that is in use, as one `i1`. It may come out one way far more often than the other.
  ir::ValueId any_relation(bool uniform);
  /// A new value: one op, whose operands may be new expressions too, to at most `depth` more levels.
  ir::ValueId expression(ir::Type type, bool uniform, uint32_t depth = 1);

  /// An expression that does not read the variable, so that mixing it into the variable loses nothing.
  ir::ValueId change_for(Value variable, ir::Type type);

  /// Lets this block and those that it dominates use the value.
  void offer(Value value);
  /// The first variable to be added must be an `i32` that is not uniform.
  void add_variable(Value variable) { variables_.push_back(variable); }
  std::span<const Value> variables() const { return variables_; }
  /// Mixes a value into a variable of its own type, which must not be `ref`.
  void mix(ir::ValueId variable, ir::ValueId value);
  /// Mixes a value into some variable.
  void absorb(Value value);
  /// Mixes a value into the first variable, in a way that depends on the order of the calls.
  void hash(ir::ValueId value);

private:
  ir::ValueId from_recipe(ir::Type type, bool uniform, uint32_t depth);
  std::optional<ir::ValueId> rich_expression(ir::Type type, bool uniform);
  std::optional<ir::ValueId> rich_test(ir::ValueId word, uint32_t chance);

  ir::Function& function_;
  const Swarm& swarm_;
  InputPlan& plan_;
  bool reads_ids_;
  Choices& choices_;

  ir::BlockId block_ = ir::entry_block;
  ir::BlockId entered_ = ir::entry_block;
  bool stay_empty_ = false;
  /// A value that is not to be picked.
  std::optional<ir::ValueId> hidden_;
  std::map<std::pair<ir::Type, uint64_t>, ir::ValueId> hoisted_;
  std::vector<Value> variables_;
  /// For each type, the values that the current block's dominators have offered, the outermost first.
  std::map<ir::Type, std::vector<Value>> offers_;
  /// The type of each of those offers, in the order in which they were made, and how many offers there are at the end
  /// of each block.
  std::vector<ir::Type> offered_;
  IndexVector<ir::BlockId, size_t> offers_at_end_;
};

} // namespace ravel::fuzzers
