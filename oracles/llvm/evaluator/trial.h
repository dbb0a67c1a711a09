#pragma once

#include "oracles/llvm/evaluator/launch_demands.h"
#include "oracles/llvm/evaluator/values.h"
#include "oracles/search/search.h"

namespace llvm {
class Argument;
}

namespace ravel::llvm_ir {

/// One input of a user's function.
struct Trial {
  /// The cells of all parameters. A pointer is 0 for null, and 1 for a buffer of its own.
  std::vector<Cell> arguments;
  /// The seed for the contents of buffers and the results of declared functions.
  uint64_t seed = 0;
  ir::Launch launch;
  uint32_t lane = 0;
  /// Whether one of the arguments is poison.
  bool poisoned = false;
  /// If the search made the trial, this fills the buffers and gives those results in place of `seed`.
  search::Input searched;
};

/// Makes up inputs for one function: the simplest first, then ones near the constants that it holds, and last
/// some with a poison argument.
class Trials {
public:
  /// `words` are as in `Comparison::arguments`. The error says which does not fit.
  static Result<Trials> create(const llvm::Function& function, std::span<const std::string> words);

  /// This is false if the evaluator has no values of some parameter's type.
  bool possible() const { return possible_; }
  /// The number of fixed trials. It is 1 if nothing that the function can read is left to vary.
  uint32_t count() const { return count_ + (may_be_poison_.empty() ? 0 : poison_trials); }
  Trial make(uint32_t number) const;
  /// The slots of the search: one for each scalar, and then one each for the lane, what declared functions point to,
  /// and their results.
  std::vector<search::Slot> slots() const;
  Trial make(const search::Input& input) const;
  /// A word for each scalar, as in `Comparison::arguments`, if those words alone decide what the trial does.
  std::optional<std::vector<std::string>> words(const Trial& trial) const;
  /// The trial as a call, as in `@f(%x = 1, %p = buffer)`.
  std::string describe(const Trial& trial) const;

  /// Gives a machine the trial's buffers and launch, and returns the arguments to run with.
  std::vector<Cell> load(const Trial& trial, Machine& machine) const;
  /// The name of each buffer, in the order of `load`.
  std::vector<std::string> buffer_names() const;

private:
  struct Scalar {
    Leaf leaf;
    std::string name;
    /// The scalar's value. It is empty unless the user gave it.
    std::vector<Cell> given;
    const llvm::Argument* parameter = nullptr;
  };

  static constexpr uint32_t poison_trials = 128;

  explicit Trials(const llvm::Function& function);
  /// The launch of a trial. It has many lanes if `is_wide` is set, and the function reads their ids and allows so many.
  ir::Launch launch(bool is_wide) const;

  const llvm::Function* function_;
  std::vector<Scalar> scalars_;
  std::vector<uint64_t> constants_;
  /// The positions in `scalars_` of those that a trial may make poison.
  std::vector<size_t> may_be_poison_;
  LaunchDemands demands_;
  uint32_t cells_ = 0;
  uint32_t count_ = 1;
  bool possible_ = true;
  bool reads_ids_ = false;
  bool calls_ = false;
};

/// A defined scalar as IR would spell it.
std::string scalar_text(const Cell* cells, const Leaf& leaf);

} // namespace ravel::llvm_ir
