#include "oracles/llvm/stages/entry_shapes.h"

#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {

ir::ShapeSet entry_shapes(const oracles::Artifact& module) {
  ir::ShapeSet shapes;
  const auto parsed = parse(module);
  if (!parsed)
    return shapes;
  for (const llvm::Function& function : (*parsed)->module()) {
    ir::Function skeleton;
    llvm::DenseMap<const llvm::BasicBlock*, ir::BlockId> ids;
    for (const llvm::BasicBlock& block : function)
      ids[&block] = skeleton.blocks.add({.terminator = ir::Terminator::ret({})});
    for (const llvm::BasicBlock& block : function)
      for (const llvm::BasicBlock* target : llvm::successors(&block))
        skeleton.blocks[ids[&block]].terminator.edges.push_back({ids[target]});
    if (!function.isDeclaration())
      shapes.insert(triage::entry_shapes(skeleton));
  }
  return shapes;
}

} // namespace ravel::llvm_ir
