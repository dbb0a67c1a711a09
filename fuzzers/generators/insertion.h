#pragma once

#include "ir/term.h"
#include "support/choices.h"

namespace ravel::fuzzers {

/// A point within a block, where code can be added. Until it is destroyed, the block ends there.
class Insertion {
public:
  /// `position` counts the instructions that stay before the point.
  Insertion(ir::Function& function, ir::BlockId block, size_t position, Choices& choices);
  Insertion(const Insertion&) = delete;
  ~Insertion();

  ir::Term make(ir::Op op, ir::Type type, std::vector<ir::ValueId> operands = {}, uint64_t immediate = 0);
  ir::Term term(ir::ValueId value) const { return {function_, block_, value}; }
  ir::Term constant(ir::Type type, uint64_t bits);
  void perform(ir::Op op, std::vector<ir::ValueId> operands = {}, uint64_t immediate = 0);

  /// Picks an integer value that is available at this point. Those that came out of a cycle are preferred, then the
  /// results of wave ops.
  ir::Term integer();
  /// Picks an integer in the same way, and converts it to this type.
  ir::Term integer(ir::Type type);
  /// Makes the code that follows use this value in the place of another. Returns false if no operand there has its
  /// type.
  bool feed(ir::Term value);

  /// Puts a loop here that lanes leave at different times, though all compute the same in it. The point moves
  /// to its exit, and its values are then preferred. The block must not head a declared loop.
  void add_parting_loop(bool declared);

private:
  void offer(ir::ValueId value, uint32_t weight);

  ir::Function& function_;
  ir::BlockId block_;
  Choices& choices_;
  bool has_split_ = false;
  std::vector<ir::Instruction> rest_;
  std::vector<ir::ValueId> integers_;
  std::vector<uint32_t> weights_;
};

} // namespace ravel::fuzzers
