#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/ssa.h"
#include "reducers/pass.h"

#include <algorithm>

namespace ravel::reducers {
namespace {

using namespace ir;

bool has_effect(const Instruction& instruction) { return has_side_effect(info(instruction.op).effect); }

/// The values that some effect or terminator depends on, and the function's parameters.
IndexVector<ValueId, bool> needed_values(const Function& function) {
  // Values stand in for the blocks of a graph, each with an arc to what it is computed from.
  const BlockId root = id_at<BlockId>(function.value_types.size());
  std::vector<Graph::Arc> arcs;
  const auto depends = [&](BlockId user, std::span<const ValueId> values) {
    for (ValueId value : values)
      arcs.push_back({user, BlockId{index(value)}});
  };
  depends(root, function.parameters());
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.instructions)
      depends(has_effect(instruction) ? root : BlockId{index(instruction.results[0])}, instruction.operands);
    depends(root, block.terminator.operands);
    for (const Edge& edge : block.terminator.edges)
      for (size_t n = 0; n < edge.arguments.size(); ++n)
        depends(BlockId{index(function.blocks[edge.target].parameters[n])}, {&edge.arguments[n], 1});
  }
  const DepthFirst search = depth_first(Graph(index(root) + 1, arcs), root);
  return {search.reached.begin(), search.reached.end()};
}

void remove_unused_values(Function& function) {
  const IndexVector<ValueId, bool> needed = needed_values(function);
  for (Block& block : function.blocks)
    for (Edge& edge : block.terminator.edges) {
      std::vector<ValueId> kept;
      for (size_t n = 0; n < edge.arguments.size(); ++n)
        if (needed[function.blocks[edge.target].parameters[n]])
          kept.push_back(edge.arguments[n]);
      edge.arguments = std::move(kept);
    }
  for (Block& block : function.blocks) {
    std::erase_if(block.parameters, [&](ValueId value) { return !needed[value]; });
    std::erase_if(block.instructions, [&](const Instruction& instruction) {
      return !has_effect(instruction) && !needed[instruction.results[0]];
    });
  }
  renumber_values(function);
}

} // namespace

void repair(Case& subject, Sweep sweep) {
  for (Function& function : subject.program.functions) {
    if (sweep == Sweep::Blocks)
      remove_unreachable_blocks(function);
    rebuild_ssa(function, Unassigned::Zero);
    if (sweep != Sweep::Nothing)
      remove_unused_values(function);
  }
  remove_unreachable_functions(subject.program);
}

} // namespace ravel::reducers
