#include "ir/joins.h"

#include "ir/cycles.h"
#include "ir/dominators.h"

namespace ravel::ir {
namespace {

/// The reversed graph, with one more block that leads to each exit. `unreachable` counts as an exit, and so does each
/// block that cannot get to one, since a compiler may give it such an edge.
Graph from_exits(const Graph& graph) {
  const BlockId exit{static_cast<uint32_t>(graph.size())};
  std::vector<Graph::Arc> arcs;
  for (const BlockId block : graph.blocks()) {
    for (const BlockId next : graph.successors(block))
      arcs.push_back({next, block});
    if (graph.successors(block).empty())
      arcs.push_back({exit, block});
  }
  const DepthFirst ending = depth_first(Graph(graph.size() + 1, arcs), exit);
  for (const BlockId block : graph.blocks())
    if (!ending.reached[block])
      arcs.push_back({exit, block});
  return {graph.size() + 1, arcs};
}

/// Finds the post-dominators at which every structurizer has the lanes together. Lanes that go round a cycle a
/// different number of times pass its blocks in different iterations, so a join may not lie in a cycle whose header
/// comes first. It may not lie in an irreducible cycle either, where the compiler chooses what an iteration is.
class PostDominatorJoins {
public:
  explicit PostDominatorJoins(const Function& function)
      : graph_(control_flow_graph(function)), cycles_(graph_), exit_{static_cast<uint32_t>(graph_.size())},
        after_(from_exits(graph_), exit_) {}

  std::optional<BlockId> of(BlockId branch) const {
    std::optional<CycleId> spoiled;
    for (auto join = after_.immediate(branch); join && *join != exit_; join = after_.immediate(*join)) {
      if (spoiled && cycles_.contains(*spoiled, *join))
        continue;
      spoiled = spoiling_cycle(branch, *join);
      if (!spoiled)
        return join;
    }
    return std::nullopt;
  }

private:
  /// The outermost cycle round `join` that keeps it from being the join of `branch`, if there is one.
  std::optional<CycleId> spoiling_cycle(BlockId branch, BlockId join) const {
    std::optional<CycleId> found;
    if (!cycles_.innermost(join))
      return found;
    const IndexVector<BlockId, bool> between = reached_before(branch, join);
    for (auto cycle = cycles_.innermost(join); cycle; cycle = cycles_[*cycle].parent)
      if (cycles_[*cycle].irreducible() || between[cycles_[*cycle].entries[0]])
        found = cycle;
    return found;
  }

  IndexVector<BlockId, bool> reached_before(BlockId branch, BlockId join) const {
    IndexVector<BlockId, bool> reached(graph_.size());
    for (std::vector pending{branch}; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      for (const BlockId next : graph_.successors(block))
        if (next != join && !reached[next]) {
          reached[next] = true;
          pending.push_back(next);
        }
    }
    return reached;
  }

  Graph graph_;
  Cycles cycles_;
  BlockId exit_;
  Dominators after_;
};

IndexVector<BlockId, BlockJoins> post_dominator_joins(const Function& function) {
  const PostDominatorJoins finder(function);
  IndexVector<BlockId, BlockJoins> joins(function.blocks.size());
  for (const BlockId id : function.blocks.ids())
    if (const TerminatorKind kind = function.blocks[id].terminator.kind;
        kind == TerminatorKind::CondBr || kind == TerminatorKind::Switch)
      joins[id].outer = finder.of(id);
  return joins;
}

/// Marks the cases that lanes can come to with different selector values, or from another case.
void mark_open_cases(const Function& function, IndexVector<BlockId, BlockJoins>& joins) {
  const Graph graph = control_flow_graph(function);
  const Dominators dominators(graph);
  IndexVector<ValueId, bool> constant(function.value_types.size());
  for (const Block& block : function.blocks)
    for (const Instruction& instruction : block.instructions)
      if (instruction.op == Op::Const)
        constant[instruction.results[0]] = true;
  for (const Block& block : function.blocks) {
    const Terminator& end = block.terminator;
    if (end.kind != TerminatorKind::Switch || constant[end.operands[0]])
      continue;
    joins[end.edges[0].target].open = true;
    for (const Edge& edge : end.edges) {
      const auto comes_from_outside = [&](BlockId from) { return !dominators.dominates(edge.target, from); };
      joins[edge.target].open |= std::ranges::count_if(graph.predecessors(edge.target), comes_from_outside) > 1;
    }
  }
}

IndexVector<BlockId, BlockJoins> declared_joins(const Function& function, bool maximal) {
  IndexVector<BlockId, BlockJoins> joins(function.blocks.size());
  for (const BlockId id : function.blocks.ids())
    joins[id] = {function.blocks[id].merge, maximal ? function.blocks[id].continue_target : std::nullopt,
                 function.blocks[id].continue_target.has_value()};
  if (maximal)
    mark_open_cases(function, joins);
  return joins;
}

} // namespace

Joins find_joins(const Program& program) {
  Joins joins;
  for (const Function& function : program.functions)
    joins.add(program.reconvergence == Reconvergence::PostDominators
                  ? post_dominator_joins(function)
                  : declared_joins(function, program.reconvergence == Reconvergence::Maximal));
  return joins;
}

} // namespace ravel::ir
