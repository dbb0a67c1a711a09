#include "ir/inline.h"

#include "ir/edit.h"
#include "ir/ssa.h"
#include "support/assert.h"

namespace ravel::ir {

void inline_call(Program& program, FunctionId caller, BlockId block, size_t instruction) {
  Function& function = program.functions[caller];
  const Instruction call = function.blocks[block].instructions[instruction];
  RAVEL_ASSERT(call.op == Op::Call);
  Function callee = program.functions[call.callees[0]];

  const BlockId after = split_block(function, block, instruction + 1);
  function.blocks[after].parameters = call.results;
  function.blocks[block].instructions.pop_back();
  const BlockId start = id_at<BlockId>(function.blocks.size());
  function.blocks[block].terminator = Terminator::br({start, call.operands});

  const size_t first_value = function.value_types.size();
  function.value_types.insert(function.value_types.end(), callee.value_types.begin(), callee.value_types.end());
  const auto move_value = [&](ValueId& value) { value = id_at<ValueId>(first_value + index(value)); };
  const auto move_block = [&](BlockId& target) { target = id_at<BlockId>(index(start) + index(target)); };
  for (Block& copy : callee.blocks) {
    for_each_definition(copy, move_value);
    for_each_use(copy, move_value);
    for (Edge& edge : copy.terminator.edges)
      move_block(edge.target);
    if (copy.merge)
      move_block(*copy.merge);
    if (copy.continue_target)
      move_block(*copy.continue_target);
    if (copy.terminator.kind == TerminatorKind::Return)
      copy.terminator = Terminator::br({after, copy.terminator.operands});
    function.blocks.add(std::move(copy));
  }
  // An unreachable block may use only its own values and the first block's, which the copies do not yet obey.
  rebuild_ssa(function, Unassigned::Zero);
}

} // namespace ravel::ir
