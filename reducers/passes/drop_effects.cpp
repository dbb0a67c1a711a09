// Drops an emit, a store, or an instruction that nothing uses and that a sweep was not allowed to take.
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

Edits drop_effects(const Case& subject, const Profile& /*profile*/) {
  Edits edits;
  for (FunctionId id : subject.program.functions.ids()) {
    const Function& function = subject.program.functions[id];
    IndexVector<ValueId, bool> used(function.value_types.size());
    for (const Block& block : function.blocks)
      for_each_use(block, [&](ValueId value) { used[value] = true; });
    for (BlockId block : function.blocks.ids())
      for (size_t position = 0; const Instruction& instruction : function.blocks[block].instructions) {
        if (instruction.callees.empty() && (instruction.results.empty() || !used[instruction.results[0]]))
          edits.emplace_back([=](Case& edited) { erase_at(Site{id, block}.block_in(edited).instructions, position); });
        ++position;
      }
  }
  return edits;
}

} // namespace ravel::reducers
