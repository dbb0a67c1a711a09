#include "oracles/spirv/evaluator/builtins.h"
#include "oracles/spirv/evaluator/layout.h"
#include "oracles/spirv/evaluator/subgroups.h"
#include "pipeline/spirv/validator/validate.h"

#include <algorithm>

namespace ravel::spirv::evaluator {

using spv::Op;

void Layout::note_sharing(const Instruction& instruction) {
  const bool is_barrier = instruction.opcode == Op::OpControlBarrier;
  const bool of_subgroup = is_barrier ? reach_of(lane_cells[slot(instruction.operands[0]).offset].bits) < Reach::Group
                                      : is_subgroup_instruction(instruction.opcode);
  uses_subgroups |= of_subgroup;
  runs_in_step |= of_subgroup || is_atomic(instruction.opcode);
  lanes_wait |= is_barrier || runs_in_step;
}

void Layout::finish_sharing(const Module& module) {
  for (const auto& [builtin, offset] : builtins)
    uses_subgroups |= tells_of_subgroups(builtin);
  if (!lanes_wait)
    return;
  for (const Instruction& global : module.globals())
    if (global.opcode == Op::OpExecutionMode && global.operands[0] == entry_point) {
      reconverges_maximally |= global.operands[1] == maximally_reconverges;
      subgroups_reconverge |=
          global.operands[1] == std::to_underlying(spv::ExecutionMode::SubgroupUniformControlFlowKHR);
    }
  used_.resize(module.bound());
  for (const Function& function : module.functions())
    for (const Block& block : function.blocks)
      for (const Instruction& instruction : block.instructions)
        for (const uint32_t operand : instruction.operands)
          if (operand != 0 && operand < used_.size())
            used_[operand] = true;
}

} // namespace ravel::spirv::evaluator
