#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/cures/rolled_loops.h"

#include <algorithm>
#include <set>

namespace ravel::cures {
namespace {

using spirv::Id;

/// Whether the code from a loop's header to its exit has an effect, or a result that is read after the loop.
bool last_test_matters(const spirv::Function& function, Id header, Id merge) {
  const std::set<Id> loop = blocks_from(function, header, merge, false);
  const std::set<Id> test = blocks_from(function, header, merge, true);
  std::set<Id> read_outside;
  for (const spirv::Block& block : function.blocks)
    for (const spirv::Instruction& instruction :
         loop.contains(block.label) ? block.instructions.first(0) : block.instructions)
      read_outside.insert(instruction.operands.begin(), instruction.operands.end());
  read_outside.erase(0);
  return std::ranges::any_of(function.blocks, [&](const spirv::Block& block) {
    return test.contains(block.label) && std::ranges::any_of(block.instructions, [&](const spirv::Instruction& one) {
             const bool carried = block.label == header && one.opcode == spv::Op::OpPhi;
             return has_effect(one.opcode) || (!carried && read_outside.contains(one.result));
           });
  });
}

} // namespace

/// A loop of n trips runs the code up to its exit n + 1 times, and SPIRV-Tools' unroller makes n copies. This takes the
/// request to unroll from each loop in which that shows.
oracles::Cure unrolled_last_check() {
  return {.name = "unrolled-last-check", .edit = keep_rolled("loop-unroll", last_test_matters)};
}

} // namespace ravel::cures
