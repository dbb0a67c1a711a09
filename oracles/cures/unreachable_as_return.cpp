#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  bool changed = false;
  for (const ir::BlockId id : function.blocks.ids())
    if (!function.result_types.empty() && function.blocks[id].terminator.kind == ir::TerminatorKind::Unreachable) {
      function.blocks[id].terminator = ir::Terminator::ret({});
      for (const ir::Type type : function.result_types) {
        const ir::ValueId zero = ir::append_constant(function, id, type, 0);
        function.blocks[id].terminator.operands.push_back(zero);
      }
      changed = true;
    }
  return changed;
}

} // namespace

/// naga writes nothing for `OpUnreachable`, and so leaves a function of WGSL with a path that returns no value. This
/// returns zero there.
oracles::Cure unreachable_as_return() { return before_spirv("unreachable-as-return", rewrite); }

} // namespace ravel::cures
