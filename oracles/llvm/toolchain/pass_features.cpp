#include "oracles/llvm/toolchain/pass_features.h"

#include "support/features.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

uint64_t form_of(const llvm::BasicBlock& block) {
  // Ravel's blocks are b0, b1 and so on. A pass names its own, or adds a suffix: Flow, irr.guard, b3.preheader.
  const llvm::StringRef name = block.getName().rtrim("0123456789.");
  uint64_t form = hash_text(name.substr(name.rfind('.') + 1).take_while(llvm::isAlpha));
  bool poison = false;
  size_t phis = 0;
  for (const llvm::PHINode& phi : block.phis()) {
    ++phis;
    poison |=
        llvm::any_of(phi.incoming_values(), [](const llvm::Value* in) { return llvm::isa<llvm::UndefValue>(in); });
  }
  const llvm::Instruction* end = block.getTerminator();
  const size_t successors = end->getNumSuccessors();
  const llvm::Value* tested = successors > 1 ? end->getOperand(0) : nullptr;
  for (const size_t trait :
       {up_to(llvm::pred_size(&block), 3), up_to(successors, 3), up_to(phis, 2), size_t{poison},
        size_t{llvm::isa_and_present<llvm::PHINode>(tested)}, size_t{llvm::isa_and_present<llvm::Constant>(tested)}})
    form = hash_combine(form, trait);
  return form;
}

template <class Functions>
BlockForms forms_in(const Functions& functions) {
  BlockForms forms;
  if (!wants_features())
    return forms;
  for (const llvm::Function& function : functions)
    for (const llvm::BasicBlock& block : function)
      if (!block.empty() && block.back().isTerminator())
        forms.push_back(form_of(block));
  std::ranges::sort(forms);
  return forms;
}

} // namespace

BlockForms block_forms(const llvm::Function& function) { return forms_in(llvm::ArrayRef(&function, 1)); }
BlockForms block_forms(const llvm::Module& module) { return forms_in(module); }

void note_pass(std::string_view pass, const BlockForms& before, const BlockForms& after) {
  for (const bool made : {true, false}) {
    BlockForms changed;
    std::ranges::set_difference(made ? after : before, made ? before : after, std::back_inserter(changed));
    for (const uint64_t form : changed)
      note_feature(pass, made, form);
  }
}

} // namespace ravel::llvm_ir
