// Drops a block that nothing leads to. This is for a failure that needs some dead code, since dead code is then not
// swept out as a whole.
#include "ir/edit.h"
#include "ir/graph.h"
#include "reducers/pass.h"

#include <algorithm>

namespace ravel::reducers {

using namespace ir;

Edits drop_dead_blocks(const Case& subject, const Profile& /*profile*/) {
  Edits edits;
  for (FunctionId id : subject.program.functions.ids()) {
    const Function& function = subject.program.functions[id];
    const Graph graph = structural_graph(function);
    for (BlockId dead : function.blocks.ids())
      if (dead != entry_block &&
          std::ranges::all_of(graph.predecessors(dead), [&](BlockId from) { return from == dead; }))
        edits.emplace_back([=](Case& edited) {
          Function& changed = edited.program.functions[id];
          std::vector<BlockId> kept;
          for (BlockId block : changed.blocks.ids())
            if (block != dead)
              kept.push_back(block);
          reorder_blocks(changed, kept);
        });
  }
  return edits;
}

} // namespace ravel::reducers
