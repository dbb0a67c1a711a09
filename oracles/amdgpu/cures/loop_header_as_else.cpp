#include "oracles/amdgpu/cures/cures.h"
#include "oracles/llvm/cures/editing.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace ravel::cures {
namespace {

/// Whether a phi is true on entry to its loop, and false on each back edge.
bool marks_first_trip(const llvm::PHINode& phi, const llvm::DominatorTree& dominators) {
  namespace pattern = llvm::PatternMatch;
  return phi.getNumIncomingValues() > 1 && llvm::all_of(phi.incoming_values(), [&](const llvm::Use& value) {
           return dominators.dominates(phi.getParent(), phi.getIncomingBlock(value))
                      ? pattern::match(value.get(), pattern::m_Zero())
                      : pattern::match(value.get(), pattern::m_One());
         });
}

bool rewrite(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  bool changed = false;
  for (llvm::BasicBlock& block : function)
    for (llvm::PHINode& phi : block.phis())
      if (llvm::Instruction* branch = block.getTerminator(); phi.getType()->isIntegerTy(1) &&
                                                             llvm::is_contained(phi.users(), branch) &&
                                                             marks_first_trip(phi, dominators)) {
        branch->replaceUsesOfWith(&phi, llvm::IRBuilder<>(branch).CreateFreeze(&phi));
        changed = true;
      }
  return changed;
}

} // namespace

/// `si-annotate-control-flow` takes a loop header for the start of an else, if it branches on a phi that is true only
/// on entry. This puts a `freeze` between such a phi and the branch.
oracles::Cure loop_header_as_else() { return before_pass("loop-header-as-else", "amdgpu-annotate-uniform", rewrite); }

} // namespace ravel::cures
