#include "oracles/llvm/cures/cures.h"
#include "oracles/llvm/cures/editing.h"

namespace ravel::cures {
namespace {

bool rewrite(llvm::Function& function) {
  llvm::CycleInfo info;
  const std::vector<const llvm::Cycle*> cycles = irreducible_cycles(function, info);
  return split_edges(function, [&](const Edge& edge) {
    return llvm::any_of(cycles, [&](const llvm::Cycle* cycle) {
      if (edge.from() == edge.to())
        return cycle->isEntry(edge.to());
      return cycle->contains(edge.from()) && edge.to() == cycle->getHeader() && edge.other_target() != edge.to() &&
             cycle->isEntry(edge.other_target());
    });
  });
}

} // namespace

/// `fix-irreducible` moves all of an entry's phi to its guard block, though an edge from within the cycle still leads
/// to the entry. That happens with a branch to both the header and another entry, or with an entry that branches to
/// itself. This splits the edge to the header, or the self-loop.
oracles::Cure latch_to_two_entries() { return before_pass("latch-to-two-entries", "fix-irreducible", rewrite); }

} // namespace ravel::cures
