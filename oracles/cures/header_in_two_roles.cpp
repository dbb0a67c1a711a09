#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  bool changed = false;
  for (const ir::BlockId header : function.blocks.ids()) {
    changed |= separate_merge(function, header);
    const std::optional<ir::BlockId> inner = function.blocks[header].continue_target;
    if (inner && inner != header && function.blocks[*inner].continue_target) {
      const ir::BlockId own = add_block_before(function, header, *inner);
      function.blocks[header].continue_target = own;
      changed = true;
    }
  }
  return changed;
}

} // namespace

/// naga takes the back edge of a loop for a break or a continue, if its header is also another construct's merge block
/// or continue target. This gives each such role a block of its own.
oracles::Cure header_in_two_roles() { return before_spirv("header-in-two-roles", rewrite); }

} // namespace ravel::cures
