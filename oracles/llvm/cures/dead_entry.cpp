#include "oracles/llvm/cures/cures.h"
#include "oracles/llvm/cures/editing.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ravel::cures {
namespace {

bool rewrite(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  llvm::CycleInfo cycles;
  cycles.compute(function);
  const auto enters_cycle = [&](llvm::BasicBlock& block) {
    return !dominators.isReachableFromEntry(&block) &&
           llvm::any_of(llvm::successors(&block),
                        [&](llvm::BasicBlock* target) { return cycles.getCycle(target) != nullptr; });
  };
  return llvm::any_of(function, enters_cycle) && llvm::EliminateUnreachableBlocks(function);
}

} // namespace

/// `fix-irreducible` mistakes the target of an unreachable block for an entry of its cycle. If such a block leads into
/// a cycle, this removes all of the function's unreachable blocks.
oracles::Cure dead_entry() { return before_pass("dead-entry", "fix-irreducible", rewrite); }

} // namespace ravel::cures
