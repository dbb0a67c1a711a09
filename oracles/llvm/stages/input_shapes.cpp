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
  return (llvm::isa<llvm::ExtractElementInst, llvm::ExtractValueInst>(instruction) ||
          (intrinsic && intrinsic->arg_empty())) &&
         llvm::any_of(instruction.uses(), [&](const llvm::Use& use) {
           const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
           return phi && phi->getIncomingBlock(use) == instruction.getParent();
         });
}

} // namespace

ir::ShapeSet input_shapes(const oracles::Artifact& module) {
  ir::ShapeSet shapes;
  const auto parsed = parse(module);
  if (!parsed)
    return shapes;
  for (const llvm::Function& function : (*parsed)->module()) {
    ir::Function skeleton;
    llvm::DenseMap<const llvm::BasicBlock*, ir::BlockId> ids;
    for (const llvm::BasicBlock& block : function) {
      ids[&block] = skeleton.blocks.add({.terminator = ir::Terminator::ret({})});
      shapes.insert_if(llvm::any_of(block, is_free_and_feeds_phi), ir::Shape::CopyFeedsPhi);
    }
    for (const llvm::BasicBlock& block : function)
      for (const llvm::BasicBlock* target : llvm::successors(&block))
        skeleton.blocks[ids[&block]].terminator.edges.push_back({ids[target]});
    if (function.isDeclaration())
      continue;
    shapes.insert(triage::entry_shapes(skeleton));
    shapes.insert_if(!ir::Cycles(ir::control_flow_graph(skeleton)).reducible(), ir::Shape::Irreducible);
  }
  return shapes;
}

} // namespace ravel::llvm_ir
