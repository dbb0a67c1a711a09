#include "pipeline/source/flow.h"

#include "ir/cycles.h"

#include <algorithm>

namespace ravel::source {
namespace {

using ir::BlockId;
using ir::TerminatorKind;

/// The most operators that one joined condition may have.
constexpr uint32_t max_condition_size = 14;

/// Joins the branch at the end of one of a node's edges with the node's own, if it can.
bool join(Node& first, size_t edge, const Node& second) {
  const BlockId shared = first.targets[1 - edge];
  if (!second.code.empty() || second.exit != TerminatorKind::CondBr ||
      std::ranges::count(second.targets, shared) != 1 || first.operand.size + second.operand.size > max_condition_size)
    return false;
  const bool leaves_if_true = second.targets[1] == shared;
  first.operand = both(edge == 0 ? first.operand : negated(first.operand),
                       leaves_if_true ? second.operand : negated(second.operand));
  first.targets = {second.targets[leaves_if_true ? 0 : 1], shared};
  return true;
}

/// A node that branches to the entry whose number `state` holds.
Node dispatch(const Expression& state, const std::vector<BlockId>& entries) {
  if (entries.size() == 2)
    return {.exit = TerminatorKind::CondBr, .operand = compared(state, "==", word("0u")), .targets = entries};
  Node node{.exit = TerminatorKind::Switch, .operand = state, .targets = entries};
  for (uint32_t value = 1; value < entries.size(); ++value)
    node.case_values.push_back(value);
  return node;
}

} // namespace

ir::Graph graph_of(const Flow& flow) {
  std::vector<ir::Graph::Arc> arcs;
  for (const BlockId node : flow.ids())
    for (const BlockId target : flow[node].targets)
      arcs.push_back({node, target});
  const ir::DepthFirst search = depth_first(ir::Graph(flow.size(), arcs));
  std::erase_if(arcs, [&](const ir::Graph::Arc& arc) { return !search.reached[arc.from]; });
  return {flow.size(), arcs};
}

void skip_empty_nodes(Flow& flow) {
  for (Node& node : flow)
    for (BlockId& target : node.targets)
      // The number of steps is bounded, since a whole cycle may be empty.
      for (size_t steps = 0;
           steps < flow.size() && flow[target].code.empty() && flow[target].exit == TerminatorKind::Br; ++steps)
        target = flow[target].targets[0];
}

void join_conditions(Flow& flow) {
  for (bool changed = true; std::exchange(changed, false);) {
    // A join only removes edges, so a node that has one predecessor in this graph never gains another.
    const ir::Graph graph = graph_of(flow);
    for (const BlockId id : depth_first(graph).postorder)
      for (const size_t edge : {0, 1})
        if (Node& node = flow[id];
            node.exit == TerminatorKind::CondBr && graph.predecessors(node.targets[edge]).size() == 1)
          changed |= join(node, edge, flow[node.targets[edge]]);
  }
}

void add_state_machines(Flow& flow, Locals& locals, Dialect& dialect) {
  const ir::Cycles cycles(graph_of(flow));
  for (const ir::Cycle& cycle : cycles.all()) {
    if (!cycle.irreducible())
      continue;
    const LocalId state = locals.add(ir::Type::I32, Role::State);
    const BlockId header = flow.add(dispatch(locals.read(state), cycle.entries));
    for (const BlockId id : IdRange<BlockId>{index(header)}) {
      // Several edges of one node share the assignment for their entry.
      for (uint32_t value = 0; const BlockId entry : cycle.entries) {
        if (std::ranges::count(flow[id].targets, entry) != 0) {
          const BlockId setter =
              flow.add({.code = {assignment(state, dialect.literal(ir::Type::I32, value))}, .targets = {header}});
          std::ranges::replace(flow[id].targets, entry, setter);
        }
        ++value;
      }
    }
  }
}

} // namespace ravel::source
