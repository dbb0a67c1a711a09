#include "oracles/llvm/cures/cures.h"
#include "oracles/llvm/cures/editing.h"

#include <llvm/IR/Dominators.h>

namespace ravel::cures {
namespace {

bool rewrite(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  llvm::CycleInfo info;
  const std::vector<const llvm::Cycle*> cycles = irreducible_cycles(function, info);
  return split_edges(function, [&](const Edge& edge) {
    return llvm::any_of(cycles, [&](const llvm::Cycle* cycle) {
      return edge.other_target() == edge.to() && cycle->isEntry(edge.to()) &&
             dominators.isReachableFromEntry(edge.from());
    });
  });
}

} // namespace

/// `fix-irreducible` assumes that the two edges of a branch have different targets. This splits both edges where they
/// lead to the same entry of an irreducible cycle.
oracles::Cure duplicate_edge() { return before_pass("duplicate-edge", "fix-irreducible", rewrite); }

} // namespace ravel::cures
