#pragma once

// A `Flow` is a function whose statements are written, and whose control flow is still a graph of `Node`s.

#include "ir/graph.h"
#include "pipeline/source/dialect.h"
#include "pipeline/source/statement.h"

namespace ravel::source {

struct Node {
  Statements code;
  /// `Br`, `CondBr`, `Switch` or `Return`, whose edges are in the order of a terminator's.
  ir::TerminatorKind exit = ir::TerminatorKind::Br;
  /// The condition, the selector, or what is returned, if anything is.
  Expression operand;
  std::vector<ir::BlockId> targets;
  std::vector<uint32_t> case_values;
};
using Flow = IndexVector<ir::BlockId, Node>;

/// The flow's graph, with only the edges of the nodes that can be reached.
ir::Graph graph_of(const Flow& flow);

/// Redirects the edges past each node that does nothing.
void skip_empty_nodes(Flow& flow);
/// Merges two consecutive branches that share a target into one branch on `&&` or `||`.
void join_conditions(Flow& flow);
/// Gives each cycle with several entries one header, which picks the entry by a variable.
void add_state_machines(Flow& flow, Locals& locals, Dialect& dialect);

} // namespace ravel::source
