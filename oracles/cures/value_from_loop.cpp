#include "ir/wave_words.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& launch, ir::Function& function) {
  bool changed = false;
  for (const ir::BlockId header : function.blocks.ids())
    if (launch.lanes_per_group() > 1 && function.blocks[header].continue_target)
      changed |= add_unused_break(launch, function, header);
  // The emitter writes a waterfall's loop later, so that is left out instead.
  for (ir::Block& block : function.blocks)
    for (ir::Instruction& instruction : block.instructions)
      if (instruction.op == ir::Op::WaveEcho && has_loop(static_cast<ir::Idiom>(instruction.immediate))) {
        instruction.immediate = std::to_underlying(ir::Idiom::OwnShuffle);
        changed = true;
      }
  return changed;
}

} // namespace

/// SwiftShader and lavapipe 22 let a later round of a loop overwrite a value for a lane that has left. With a break at
/// the start of the loop, each value leaves it through a phi, which they do mask.
oracles::Cure value_from_loop() { return before_spirv("value-from-loop", rewrite); }

} // namespace ravel::cures
