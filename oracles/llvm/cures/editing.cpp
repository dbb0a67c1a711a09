#include "oracles/llvm/cures/editing.h"

#include "oracles/llvm/toolchain/module.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace ravel::cures {
namespace {

/// Whether a cost model may take an instruction to cost nothing.
bool may_be_free(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ExtractValueInst, llvm::InsertValueInst,
                   llvm::CastInst, llvm::FreezeInst, llvm::GetElementPtrInst, llvm::IntrinsicInst>(instruction);
}

} // namespace

oracles::Cure before_pass(std::string name, std::string pass, bool (*rewrite)(llvm::Function&)) {
  const auto edit = [rewrite](const oracles::Artifact& artifact) -> oracles::ArtifactPtr {
    const auto copy = llvm_ir::parse(*llvm_ir::module_artifact(artifact.bytes()));
    if (!copy)
      return nullptr;
    bool changed = false;
    for (llvm::Function& function : (*copy)->module())
      changed |= !function.isDeclaration() && rewrite(function);
    // Intrinsics lose their attributes here. Each release gives them its own as it reads them, and an older one cannot
    // read those of the linked release.
    for (llvm::Function& function : (*copy)->module())
      if (function.isIntrinsic())
        function.setAttributes({});
    return changed ? llvm_ir::module_artifact(*copy) : nullptr;
  };
  return {.name = std::move(name), .edit = {std::move(pass), edit}};
}

llvm::BasicBlock* Edge::other_target() const {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(terminator);
  return branch != nullptr && branch->isConditional() ? branch->getSuccessor(1 - successor) : nullptr;
}

bool split_edges(llvm::Function& function, const std::function<bool(const Edge&)>& wanted) {
  std::vector<Edge> edges;
  for (llvm::BasicBlock& block : function)
    for (unsigned n = 0; n < block.getTerminator()->getNumSuccessors(); ++n)
      if (const Edge edge{block.getTerminator(), n}; wanted(edge))
        edges.push_back(edge);
  for (const Edge& edge : edges) {
    auto* middle = llvm::BasicBlock::Create(function.getContext(), "split", &function, edge.from()->getNextNode());
    llvm::IRBuilder<>(middle).CreateBr(edge.to());
    for (llvm::PHINode& phi : edge.to()->phis())
      phi.setIncomingBlock(phi.getBasicBlockIndex(edge.from()), middle);
    edge.terminator->setSuccessor(edge.successor, middle);
  }
  return !edges.empty();
}

std::vector<const llvm::Cycle*> irreducible_cycles(llvm::Function& function, llvm::CycleInfo& cycles) {
  cycles.compute(function);
  std::vector<const llvm::Cycle*> all;
  for (const llvm::Cycle* cycle : cycles.toplevel_cycles())
    all.push_back(cycle);
  for (size_t n = 0; n < all.size(); ++n)
    for (const llvm::Cycle* child : all[n]->children())
      all.push_back(child);
  std::erase_if(all, [](const llvm::Cycle* cycle) { return cycle->isReducible(); });
  return all;
}

bool pin_free_values(llvm::Function& function, bool (*wanted)(const llvm::BasicBlock&)) {
  bool changed = false;
  for (llvm::BasicBlock& block : function) {
    if (block.getSingleSuccessor() == nullptr || !wanted(block))
      continue;
    for (llvm::PHINode& phi : block.getSingleSuccessor()->phis()) {
      auto* value = llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(&block));
      if (value == nullptr || value->getParent() != &block || !may_be_free(*value))
        continue;
      llvm::IRBuilder<> builder(block.getTerminator());
      phi.setIncomingValueForBlock(&block, builder.Insert(llvm::SelectInst::Create(builder.getTrue(), value, value)));
      changed = true;
    }
  }
  return changed;
}

} // namespace ravel::cures
