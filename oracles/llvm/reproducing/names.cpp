#include "oracles/llvm/reproducing/names.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace ravel::llvm_ir {
namespace {

std::map<const llvm::BasicBlock*, std::string> block_roles(const llvm::Function& function) {
  std::map<const llvm::BasicBlock*, std::string> roles;
  for (const llvm::BasicBlock& block : function)
    roles[&block] = "dead";
  for (const llvm::BasicBlock* block : llvm::depth_first(&function))
    roles[block] = llvm::isa<llvm::ReturnInst>(block->getTerminator()) ? "exit"
                   : block->hasNPredecessorsOrMore(2)                  ? "join"
                                                                       : "bb";
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  for (const auto& [latch, header] : back_edges)
    roles[latch] = "latch";
  for (const auto& [latch, header] : back_edges)
    roles[header] = "loop";
  roles[&function.getEntryBlock()] = "entry";
  return roles;
}

std::string role_of(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && call->getCalledFunction()) {
    const llvm::StringRef callee = call->getCalledFunction()->getName();
    constexpr std::pair<const char*, const char*> known[] = {{"workitem.id", "tid"}, {"thread.id", "tid"},
                                                             {"group.id", "group"},  {"convergence", "token"},
                                                             {"getpointer", "ptr"},  {"handlefrombinding", "buffer"}};
    for (const auto& [part, role] : known)
      if (callee.contains(part))
        return role;
    return callee.starts_with("llvm.") ? callee.split('.').second.split('.').first.str() : "call";
  }
  switch (instruction.getOpcode()) {
  case llvm::Instruction::ICmp:
    return "cond";
  case llvm::Instruction::GetElementPtr:
    return "ptr";
  case llvm::Instruction::Alloca:
    return "slot";
  case llvm::Instruction::Load:
    return "val";
  default:
    return instruction.getOpcodeName();
  }
}

} // namespace

void give_names(llvm::Function& function) {
  if (function.isDeclaration())
    return;
  const auto roles = block_roles(function);
  std::vector<std::pair<llvm::Value*, std::string>> named;
  for (llvm::BasicBlock& block : function) {
    named.emplace_back(&block, roles.at(&block));
    for (llvm::Instruction& instruction : block)
      if (!instruction.getType()->isVoidTy())
        named.emplace_back(&instruction, role_of(instruction));
  }
  std::map<std::string, unsigned> total;
  for (const auto& [value, role] : named) {
    value->setName("");
    ++total[role];
  }
  std::map<std::string, unsigned> seen;
  for (const auto& [value, role] : named)
    value->setName(total[role] == 1 ? role : role + std::to_string(++seen[role]));
}

} // namespace ravel::llvm_ir
