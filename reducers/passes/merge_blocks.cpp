// Joins a block to its predecessor, where one plain branch leads there.
#include "ir/graph.h"
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

namespace {

void absorb_successor(Function& function, BlockId id) {
  Block& block = function.blocks[id];
  if (block.terminator.kind != TerminatorKind::Br || block.terminator.edges[0].target == id)
    return;
  const Edge edge = block.terminator.edges[0];
  const std::vector<ValueId> parameters = function.blocks[edge.target].parameters;
  Block next = std::exchange(function.blocks[edge.target], {.parameters = parameters});
  block.instructions.insert(block.instructions.end(), next.instructions.begin(), next.instructions.end());
  block.terminator = std::move(next.terminator);
  if (!block.merge) {
    block.merge = next.merge;
    block.continue_target = next.continue_target;
  }
  for (Block& header : function.blocks)
    for (std::optional<BlockId>* declared : {&header.merge, &header.continue_target})
      if (*declared == edge.target)
        *declared = id;
  for (size_t n = 0; n < parameters.size(); ++n)
    replace_uses(function, parameters[n], edge.arguments[n]);
}

} // namespace

Edits merge_blocks(const Case& subject, const Profile& /*profile*/) {
  Edits edits;
  for (FunctionId id : subject.program.functions.ids()) {
    const Function& function = subject.program.functions[id];
    const Graph graph = control_flow_graph(function);
    for (BlockId block : reverse_postorder(graph))
      if (function.blocks[block].terminator.kind == TerminatorKind::Br &&
          graph.predecessors(graph.successors(block)[0]).size() == 1)
        edits.emplace_back([=](Case& edited) { absorb_successor(edited.program.functions[id], block); });
  }
  return edits;
}

} // namespace ravel::reducers
