#include "oracles/spirv/evaluator/convergence.h"

#include "support/hash.h"

#include <algorithm>

namespace ravel::spirv::evaluator {

void Convergence::open(const Block& header, const Instruction& merge) {
  // A loop's header is entered again on each iteration, and its level is then open already.
  const auto level = std::ranges::find(levels_, &merge, &Level::opener);
  if (level == levels_.end())
    levels_.push_back({&header, &merge, path_});
  else
    levels_.erase(level + 1, levels_.end());
  levels_.back().path_before_iteration = path_;
}

void Convergence::select(uint64_t selector) { path_ = hash_combine(path_, selector); }

/// A break or a continue also ends the selections that lie within its construct.
void Convergence::enter(const Block& block) {
  for (size_t n = levels_.size(); n-- > 0;) {
    Level& level = levels_[n];
    if (level.is_call())
      break;
    if (level.opener->operands[0] == block.label) {
      path_ = level.path_before;
      levels_.resize(n);
    } else if (level.is_loop()) {
      const bool continues = level.opener->operands[1] == block.label;
      if (continues && maximal_)
        path_ = level.path_before_iteration;
      if (level.block == &block)
        ++level.iteration;
      if (continues || level.block == &block)
        levels_.resize(n + 1);
      // A back edge stays within its loop, even if the header is also the continue target of one outside it.
      if (level.block == &block)
        break;
    }
  }
  path_ = hash_combine(path_, block.label);
}

void Convergence::call(const Block& block, const Instruction& call) {
  path_ = hash_combine(path_, call.result);
  levels_.push_back({&block, &call, path_});
}

void Convergence::leave_function() {
  while (!levels_.back().is_call())
    levels_.pop_back();
  if (maximal_)
    path_ = levels_.back().path_before;
  levels_.pop_back();
}

} // namespace ravel::spirv::evaluator
