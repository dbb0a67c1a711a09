// Folds a branch each way, drops one case of a switch, sends an edge that ends the function along with another, or
// drops a block that cannot run.
#include "ir/edit.h"
#include "ir/graph.h"
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

namespace {

void drop_block(Function& function, BlockId dropped) {
  std::vector<BlockId> kept;
  for (BlockId block : function.blocks.ids())
    if (block != dropped)
      kept.push_back(block);
  reorder_blocks(function, kept);
}

} // namespace

Edits drop_edges(const Case& subject, const Profile& /*profile*/) {
  Edits edits;
  for (FunctionId id : subject.program.functions.ids()) {
    const Graph graph = control_flow_graph(subject.program.functions[id]);
    for (BlockId block : graph.blocks()) {
      const Site site{id, block};
      if (block != entry_block && graph.predecessors(block).empty())
        edits.emplace_back([=](Case& edited) { drop_block(site.function_in(edited), block); });
      const size_t edges = graph.successors(block).size();
      for (size_t edge = 0; edge < edges && edges > 1; ++edge)
        edits.emplace_back([=](Case& edited) { keep_only_edge(site.block_in(edited), edge); });
      for (size_t edge = 0; edge < edges && edges > 1; ++edge)
        if (graph.successors(graph.successors(block)[edge]).empty())
          edits.emplace_back([=](Case& edited) {
            std::vector<Edge>& all = site.block_in(edited).terminator.edges;
            all[edge] = all[edge == 0 ? 1 : 0];
          });
      // When a switch's default is dropped, its first case becomes the default.
      for (size_t edge = 0; edge < edges && edges > 2; ++edge)
        edits.emplace_back([=](Case& edited) {
          Terminator& end = site.block_in(edited).terminator;
          erase_at(end.edges, edge);
          erase_at(end.case_values, edge == 0 ? 0 : edge - 1);
        });
    }
  }
  return edits;
}

} // namespace ravel::reducers
