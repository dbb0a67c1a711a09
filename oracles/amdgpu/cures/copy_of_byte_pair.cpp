#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/replacing.h"

#include <llvm/IR/Module.h>

namespace ravel::cures {
namespace {

bool rewrite(llvm::Function& function) {
  const llvm::DataLayout& layout = function.getParent()->getDataLayout();
  bool changed = false;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    auto* argument = store == nullptr ? nullptr : llvm::dyn_cast<llvm::Argument>(store->getValueOperand());
    if (argument == nullptr || !llvm::isa<llvm::AllocaInst>(store->getPointerOperand()->stripPointerCasts()))
      continue;
    llvm::Type* type = argument->getType();
    if ((type->isAggregateType() || type->isVectorTy()) && layout.getTypeStoreSize(type) == 2) {
      store->setOperand(0, llvm::IRBuilder<>(store).CreateFreeze(argument));
      changed = true;
    }
  }
  return changed;
}

} // namespace

/// Instruction selection lets an argument's place on the stack serve as the slot to which it is copied, if its first
/// part has the slot's size. Each byte of a pair is passed as a part of two bytes, in a word of its own. This stores a
/// frozen value instead of the argument, so that the copy is made.
oracles::Cure copy_of_byte_pair() { return before_pass("copy-of-byte-pair", last_ir_pass, rewrite); }

} // namespace ravel::cures
