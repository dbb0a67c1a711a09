#include "oracles/llvm/stages/input_shapes.h"

#include "ir/cycles.h"
#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

bool is_free_and_feeds_phi(const llvm::Instruction& instruction) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  return (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ExtractValueInst, llvm::InsertValueInst,
                    llvm::BitCastInst, llvm::FreezeInst>(instruction) ||
          (address && address->hasAllConstantIndices()) || (intrinsic && intrinsic->arg_empty())) &&
         llvm::any_of(instruction.uses(), [&](const llvm::Use& use) {
           const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
           return phi && phi->getIncomingBlock(use) == instruction.getParent();
         });
}

/// How the blocks that irreducible cycles are entered by are reached, and what they hold.
ir::ShapeSet ways_in(const ir::Graph& graph, std::span<const llvm::BasicBlock* const> blocks) {
  ir::ShapeSet shapes;
  const ir::Cycles cycles(graph);
  const ir::DepthFirst search = depth_first(graph);
  for (const ir::Cycle& cycle : cycles.all()) {
    if (!cycle.irreducible())
      continue;
    shapes.insert(ir::Shape::Irreducible);
    for (const ir::BlockId entry : cycle.entries) {
      shapes.insert_if(!blocks[index(entry)]->phis().empty(), ir::Shape::EntryPhi);
      for (const ir::BlockId from : graph.predecessors(entry))
        shapes.insert_if(std::ranges::count(graph.successors(from), entry) > 1, ir::Shape::DuplicateEdge);
    }
    for (const ir::BlockId block : cycle.blocks)
      for (const ir::BlockId from : graph.predecessors(block))
        shapes.insert_if(!search.reached[from], ir::Shape::UnreachableBlock);
  }
  return shapes;
}

} // namespace

ir::ShapeSet input_shapes(const oracles::Artifact& module) {
  ir::ShapeSet shapes;
  const auto parsed = parse(module);
  if (!parsed)
    return shapes;
  for (const llvm::Function& function : (*parsed)->module()) {
    ir::Function skeleton;
    std::vector<const llvm::BasicBlock*> blocks;
    llvm::DenseMap<const llvm::BasicBlock*, ir::BlockId> ids;
    for (const llvm::BasicBlock& block : function) {
      blocks.push_back(&block);
      ids[&block] = skeleton.blocks.add({.terminator = ir::Terminator::ret({})});
      shapes.insert_if(llvm::any_of(block, is_free_and_feeds_phi), ir::Shape::CopyFeedsPhi);
    }
    for (const llvm::BasicBlock& block : function)
      for (const llvm::BasicBlock* target : llvm::successors(&block))
        skeleton.blocks[ids[&block]].terminator.edges.push_back({ids[target]});
    if (function.isDeclaration())
      continue;
    shapes.insert(triage::entry_shapes(skeleton));
    shapes.insert(ways_in(ir::control_flow_graph(skeleton), blocks));
  }
  return shapes;
}

} // namespace ravel::llvm_ir
