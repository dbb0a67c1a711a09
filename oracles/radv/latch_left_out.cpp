#include "oracles/cures/rewriting.h"
#include "oracles/radv/cures.h"
#include "oracles/radv/listing.h"

namespace ravel::cures {
namespace {

/// Gives each latch that only branches back a break that no lane takes.
bool break_from_latches(const ir::Launch& launch, ir::Function& function) {
  const ir::Dominators dominators(ir::structural_graph(function));
  bool changed = false;
  for (const ir::BlockId latch : dominators.preorder()) {
    if (function.blocks[latch].terminator.kind != ir::TerminatorKind::Br)
      continue;
    const ir::Edge back = function.blocks[latch].terminator.edges[0];
    if (!function.blocks[back.target].continue_target || !dominators.dominates(back.target, latch))
      continue;
    const Cursor cursor{launch, function, latch};
    const ir::ValueId never = cursor.never();
    ir::Edge exit = cursor.edge_with_zeros(*function.blocks[back.target].merge);
    function.blocks[latch].terminator = ir::Terminator::cond_br(never, std::move(exit), back);
    changed = true;
  }
  return changed;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  // The first block has no predecessors, so only a branch to a block that was left out names it.
  if (request.input.format != oracles::Format::Case ||
      !radv::section(radv_listing(oracle, request), radv::assembly_section).contains(" BB0 "))
    return false;
  request.edits.push_back(before_spirv({}, break_from_latches).edit);
  return true;
}

} // namespace

/// ACO leaves out a block that leads from an inner loop straight to the outer loop's header, and a branch to it goes to
/// the shader's first instruction. Where the code has such a branch, this gives each loop a latch that must stay.
oracles::Cure latch_left_out() { return {.name = "latch-left-out", .adjust = adjust}; }

} // namespace ravel::cures
