// Drops a parameter or a result of a function, and of each call to it.
#include "reducers/editing.h"

#include <algorithm>

namespace ravel::reducers {

using namespace ir;

namespace {

template <class Visit>
void for_each_call(Case& subject, FunctionId callee, Visit visit) {
  for (const Site site : all_blocks(subject))
    for (Instruction& instruction : site.block_in(subject).instructions)
      if (std::ranges::count(instruction.callees, callee) != 0)
        visit(instruction);
}

} // namespace

Edits drop_signatures(const Case& subject, const Profile& profile) {
  // The callees of one indirect call must keep one signature.
  IndexVector<FunctionId, bool> fixed(subject.program.functions.size());
  fixed[entry_function] = true;
  for (const Site site : all_blocks(subject))
    for (const Instruction& instruction : site.block_in(subject).instructions)
      for (FunctionId callee : instruction.callees)
        if (instruction.op == Op::CallIndirect)
          fixed[callee] = true;

  Edits edits;
  for (FunctionId id : subject.program.functions.ids()) {
    const Function& function = subject.program.functions[id];
    for (size_t position = 0; !fixed[id] && position < function.parameters().size(); ++position)
      edits.emplace_back([=, &profile, value = function.parameters()[position]](Case& edited) {
        Function& callee = edited.program.functions[id];
        const std::vector<Instruction> definition = define_constant(callee, value, profile.first_scalars(id, value));
        Block& entry = callee.blocks[entry_block];
        entry.instructions.insert(entry.instructions.begin(), definition.begin(), definition.end());
        erase_at(entry.parameters, position);
        for_each_call(edited, id, [&](Instruction& call) { erase_at(call.operands, position); });
      });
    for (size_t position = 0; !fixed[id] && position < function.result_types.size(); ++position)
      edits.emplace_back([=](Case& edited) {
        Function& callee = edited.program.functions[id];
        erase_at(callee.result_types, position);
        for (Block& block : callee.blocks)
          if (block.terminator.kind == TerminatorKind::Return)
            erase_at(block.terminator.operands, position);
        for_each_call(edited, id, [&](Instruction& call) { erase_at(call.results, position); });
      });
  }
  return edits;
}

} // namespace ravel::reducers
