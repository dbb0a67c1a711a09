#include "bench/planted/fault.h"
#include "ir/cycles.h"

#include <algorithm>

namespace ravel::planted {
namespace {

void poison(ir::Function& function, ir::Block& block, ir::ValueId& use) {
  use = function.value_types.add(function.type(use));
  block.instructions.push_back({.op = ir::Op::Poison, .results = {use}});
}

/// Resume lowering puts its dispatch in the block that the entry leads to.
ir::Block* dispatch_of(ir::Function& function) {
  const ir::Terminator& start = function.blocks[ir::entry_block].terminator;
  const auto suspends = [](const ir::Block& block) {
    return std::ranges::count(block.instructions, ir::Op::Yielded, &ir::Instruction::op) != 0;
  };
  if (start.kind != ir::TerminatorKind::Br || std::ranges::none_of(function.blocks, suspends))
    return nullptr;
  return &function.blocks[start.edges[0].target];
}

void swap_reloads_at_third_resume_point(ir::Function& function) {
  ir::Block* dispatch = dispatch_of(function);
  if (!dispatch || dispatch->terminator.edges.size() < 4)
    return;
  std::vector<ir::ValueId>& reloads = dispatch->terminator.edges[3].arguments;
  if (reloads.size() > 1 && function.type(reloads[0]) == function.type(reloads[1]))
    std::swap(reloads[0], reloads[1]);
}

void leave_state_unset_in_large_frame(ir::Function& function) {
  ir::Block& entry = function.blocks[ir::entry_block];
  if (dispatch_of(function) && entry.terminator.edges[0].arguments.size() > 32)
    poison(function, entry, entry.terminator.edges[0].arguments[0]);
}

void poison_fourth_edge_into_continue_target(ir::Function& function) {
  const ir::Graph graph = ir::control_flow_graph(function);
  for (const ir::Block& header : function.blocks) {
    if (!header.continue_target || graph.predecessors(*header.continue_target).size() < 4)
      continue;
    ir::Block& from = function.blocks[graph.predecessors(*header.continue_target)[3]];
    for (ir::Edge& edge : from.terminator.edges)
      if (edge.target == header.continue_target && !edge.arguments.empty())
        poison(function, from, edge.arguments.back());
  }
}

void leave_continue_target_in_third_loop(ir::Function& function) {
  const ir::Cycles cycles(ir::control_flow_graph(function));
  for (const ir::Cycle& cycle : cycles.all())
    if (ir::Block& header = function.blocks[cycle.entries[0]]; cycle.depth == 3 && header.continue_target)
      header.continue_target = cycle.entries[0];
}

} // namespace

std::vector<Fault> case_faults() {
  using enum Theme;
  return {
      {"resume-third-point-swaps-reloads", Yields, "structurizer", "resume", swap_reloads_at_third_resume_point},
      {"resume-state-unset-in-large-frame", SetUp, "structurizer", "resume", leave_state_unset_in_large_frame},
      {"structured-poison-on-fourth-latch", Poison, "structurizer", "structured",
       poison_fourth_edge_into_continue_target},
      {"structured-third-loop-keeps-continue-target", Declarations, "structurizer", "structured",
       leave_continue_target_in_third_loop},
  };
}

} // namespace ravel::planted
