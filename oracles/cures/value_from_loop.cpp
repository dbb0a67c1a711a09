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
  // The loop of a waterfall idiom exists only once it is emitted, and so cannot get a break. A plain shuffle replaces
  // the idiom instead.
  for (ir::Block& block : function.blocks)
    for (ir::Instruction& instruction : block.instructions)
      if (instruction.op == ir::Op::WaveEcho && has_loop(static_cast<ir::Idiom>(instruction.immediate))) {
        instruction.immediate = std::to_underlying(ir::Idiom::OwnShuffle);
        changed = true;
      }
  return changed;
}

} // namespace

/// SwiftShader and lavapipe 22 let a later iteration of a loop overwrite a value for a lane that has left. This adds a
/// break that no lane takes at the start of each loop. Each value then leaves the loop through a phi, which those
/// drivers do mask.
oracles::Cure value_from_loop() { return before_spirv("value-from-loop", rewrite); }

} // namespace ravel::cures
