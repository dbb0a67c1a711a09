#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  bool changed = false;
  for (const ir::BlockId header : function.blocks.ids())
    changed |= separate_merge(function, header);
  return changed;
}

} // namespace

/// SPIRV-Tools' `merge-return` breaks from the wrong construct where a merge block is also a loop's header, and
/// NVIDIA's driver does not join lanes there. This gives the construct a merge block of its own.
oracles::Cure merge_heads_loop() { return before_spirv("merge-heads-loop", rewrite); }

} // namespace ravel::cures
