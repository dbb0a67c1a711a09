#include "ir/graph.h"
#include "oracles/cures/cures.h"
#include "oracles/cures/rewriting.h"

namespace ravel::cures {
namespace {

bool rewrite(const ir::Launch& /*launch*/, ir::Function& function) {
  const ir::Graph graph = ir::control_flow_graph(function);
  const auto reached = depth_first(graph, ir::entry_block).reached;
  for (const ir::BlockId id : graph.blocks())
    if (!reached[id] && function.blocks[id] != ir::Block())
      return restructure(function);
  return false;
}

} // namespace

/// naga places a block that no edge leads to by its position in the module, even if it is a merge block or a continue
/// target. This restructures a function that has such a block, unless the block holds only `unreachable`.
oracles::Cure dead_blocks() { return before_spirv("dead-blocks", rewrite); }

} // namespace ravel::cures
