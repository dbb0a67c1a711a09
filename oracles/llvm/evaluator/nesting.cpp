#include "oracles/llvm/evaluator/nesting.h"

#include "ir/graph.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Function.h>

namespace ravel::llvm_ir {
namespace {

using ir::BlockId;

ir::Graph graph_of(const llvm::Function& function) {
  llvm::DenseMap<const llvm::BasicBlock*, BlockId> ids;
  for (uint32_t n = 0; const llvm::BasicBlock& block : function)
    ids[&block] = id_at<BlockId>(n++);
  std::vector<ir::Graph::Arc> arcs;
  for (const llvm::BasicBlock& block : function)
    for (const llvm::BasicBlock* target : llvm::successors(&block))
      arcs.push_back({ids[&block], ids[target]});
  return {function.size(), arcs};
}

struct Node {
  uint32_t preorder = 0;
  /// Its place in reverse postorder.
  uint32_t rank = 0;
  bool is_header = false;
  /// The header of the innermost cycle that holds it and that it does not head.
  std::optional<BlockId> outer;
  /// For a header, the blocks from which edges enter its cycle elsewhere.
  std::vector<BlockId> side_entries;
};
using Nodes = IndexVector<BlockId, Node>;

/// Gathers the descendants of a block that lead back to it. The cycles among them must have been gathered.
void gather_cycle(const ir::Graph& graph, const ir::DepthFirst& search, Nodes& nodes, BlockId header) {
  Node& head = nodes[header];
  std::vector<BlockId> pending;
  const auto descends = [&](BlockId block) {
    return search.reached[block] && nodes[block].preorder >= head.preorder && nodes[block].rank >= head.rank;
  };
  llvm::copy_if(graph.predecessors(header), std::back_inserter(pending), descends);
  head.is_header = !pending.empty();
  while (!pending.empty()) {
    BlockId top = pending.back();
    pending.pop_back();
    while (const auto outer = nodes[top].outer)
      top = *outer;
    if (top == header)
      continue;
    nodes[top].outer = header;
    for (const auto sources : {graph.predecessors(top), std::span<const BlockId>(nodes[top].side_entries)})
      for (const BlockId source : sources)
        if (search.reached[source])
          (descends(source) ? pending : head.side_entries).push_back(source);
  }
}

} // namespace

Nesting::Nesting(const llvm::Function& function) {
  const ir::Graph graph = graph_of(function);
  const ir::DepthFirst search = ir::depth_first(graph);
  Nodes nodes(graph.size());
  for (uint32_t n = 0; n < search.preorder.size(); ++n) {
    nodes[search.preorder[n]].preorder = n;
    nodes[search.postorder[search.postorder.size() - 1 - n]].rank = n;
  }
  for (const BlockId block : llvm::reverse(search.preorder))
    gather_cycle(graph, search, nodes, block);

  IndexVector<BlockId, Block> blocks(graph.size());
  for (const BlockId id : search.preorder) {
    const Node& node = nodes[id];
    Block& block = blocks[id];
    block.rank = node.rank;
    if (node.outer)
      block.cycles = blocks[*node.outer].cycles;
    if (node.is_header) {
      block.cycles.push_back(cycle_count());
      headers_.push_back({node.rank, !node.side_entries.empty()});
    }
  }
  for (uint32_t n = 0; const llvm::BasicBlock& block : function)
    blocks_[&block] = std::move(blocks[id_at<BlockId>(n++)]);
}

std::optional<uint32_t> Nesting::headed_by(const llvm::BasicBlock* block) const {
  const auto cycles = cycles_of(block);
  return !cycles.empty() && cycle_rank(cycles.back()) == rank(block) ? std::optional(cycles.back()) : std::nullopt;
}

} // namespace ravel::llvm_ir
