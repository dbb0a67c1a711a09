#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  bool changed = false;
  for (ir::Block& block : function.blocks)
    for (ir::Instruction& instruction : block.instructions)
      if (instruction.op == ir::Op::Poison) {
        instruction = {ir::Op::Const, instruction.results};
        changed = true;
      }
  return changed;
}

} // namespace

/// Mesa 22 treats a loop's phi as uniform if a divergent continue gives it a value, and the other back edge gives it an
/// undefined one. This makes each undefined value zero.
oracles::Cure undefined_values() { return before_spirv("undefined-values", rewrite); }

} // namespace ravel::cures
