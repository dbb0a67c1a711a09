#include "ir/call_graph.h"

#include "ir/graph.h"

#include <algorithm>

namespace ravel::ir {
namespace {

// Functions stand in for the blocks of a graph.
BlockId node(FunctionId function) { return BlockId{index(function)}; }
FunctionId function_at(BlockId node) { return FunctionId{index(node)}; }

} // namespace

CallGraph::CallGraph(const Program& program)
    : reachable(program.functions.size()), recursive(program.functions.size()), may_yield(program.functions.size()) {
  std::vector<Graph::Arc> arcs;
  for (FunctionId function : program.functions.ids())
    for (const Block& block : program.functions[function].blocks) {
      if (block.terminator.kind == TerminatorKind::Yield)
        may_yield[function] = true;
      for (const Instruction& instruction : block.instructions)
        for (FunctionId callee : instruction.callees)
          arcs.push_back({node(function), node(callee)});
    }
  const Graph graph(program.functions.size(), arcs);
  for (BlockId reached : depth_first(graph, node(entry_function)).preorder)
    reachable[function_at(reached)] = true;

  for (const std::vector<BlockId>& group : strong_components(graph.reversed())) {
    const auto yields = [&](BlockId member) -> bool { return may_yield[function_at(member)]; };
    const bool group_yields = std::ranges::any_of(
        group, [&](BlockId member) { return yields(member) || std::ranges::any_of(graph.successors(member), yields); });
    for (BlockId member : group) {
      callees_first.push_back(function_at(member));
      may_yield[function_at(member)] = group_yields;
      recursive[function_at(member)] = group.size() > 1 || std::ranges::count(graph.successors(member), member) != 0;
    }
  }
}

} // namespace ravel::ir
