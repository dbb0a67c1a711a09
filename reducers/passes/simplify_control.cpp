// Turns a yield or a small switch into a branch and an indirect call into a direct one, and drops declarations.
#include "ir/edit.h"
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

namespace {

void switch_to_branch(Function& function, BlockId block) {
  const Terminator end = function.blocks[block].terminator;
  const ValueId wanted = append_constant(function, block, Type::I32, end.case_values[0]);
  const ValueId equal = append(function, block, Op::Eq, Type::I1, {end.operands[0], wanted});
  function.blocks[block].terminator = Terminator::cond_br(equal, end.edges[1], end.edges[0]);
}

} // namespace

Edits simplify_control(const Case& subject, const Profile& profile) {
  Edits edits;
  for (const Site site : all_blocks(subject)) {
    const Block& block = site.block_in(subject);
    const Terminator& end = block.terminator;
    if (block.merge)
      edits.emplace_back(
          [=](Case& edited) { site.block_in(edited).merge = site.block_in(edited).continue_target = {}; });
    if (end.kind != TerminatorKind::Br && end.edges.size() == 1)
      edits.emplace_back([=](Case& edited) { keep_only_edge(site.block_in(edited), 0); });
    if (end.case_values.size() == 1)
      edits.emplace_back([=](Case& edited) { switch_to_branch(site.function_in(edited), site.block); });
    for (size_t position = 0; position < block.instructions.size(); ++position)
      if (block.instructions[position].op == Op::CallIndirect)
        edits.emplace_back([=, &profile](Case& edited) {
          Instruction& call = site.block_in(edited).instructions[position];
          call.op = Op::Call;
          call.callees = {call.callees[profile.first_value(site.function, call.operands[0]) % call.callees.size()]};
          erase_at(call.operands, 0);
        });
  }
  return edits;
}

} // namespace ravel::reducers
