#include "oracles/amdgpu/shared_header.h"

#include "oracles/llvm/toolchain/module.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Module.h>

#include <map>

namespace ravel::amdgpu {

bool has_shared_header(const oracles::Artifact& module) {
  const auto parsed = llvm_ir::parse(module);
  if (!parsed)
    return false;
  for (const llvm::Function& function : (*parsed)->module()) {
    if (function.isDeclaration())
      continue;
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
    llvm::FindFunctionBackedges(function, back_edges);
    std::map<const llvm::BasicBlock*, const llvm::BasicBlock*> latch_of;
    for (const auto& [latch, header] : back_edges)
      if (latch_of.try_emplace(header, latch).first->second != latch)
        return true;
  }
  return false;
}

} // namespace ravel::amdgpu
