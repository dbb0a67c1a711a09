// A pass plugin for LLVM's `opt`, with one pass that is right and one that has a bug for Ravel to find.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace {

/// Turns `select c, a, b` into `select !c, b, a`.
struct InvertSelects : llvm::PassInfoMixin<InvertSelects> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) {
        select->setCondition(llvm::IRBuilder<>(select).CreateNot(select->getCondition()));
        select->swapValues();
      }
    return llvm::PreservedAnalyses::none();
  }
};

/// Replaces a phi whose values are all one constant. Its bug is that it looks only at the first and the last.
struct FoldPhis : llvm::PassInfoMixin<FoldPhis> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
    for (llvm::BasicBlock& block : function)
      for (llvm::PHINode& phi : block.phis())
        if (const unsigned count = phi.getNumIncomingValues();
            count > 0 && llvm::isa<llvm::Constant>(phi.getIncomingValue(0)) &&
            phi.getIncomingValue(0) == phi.getIncomingValue(count - 1))
          phi.replaceAllUsesWith(phi.getIncomingValue(0));
    return llvm::PreservedAnalyses::none();
  }
};

bool add_pass(llvm::StringRef name, llvm::FunctionPassManager& passes,
              llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
  if (name == "invert-selects")
    passes.addPass(InvertSelects());
  else if (name == "fold-phis")
    passes.addPass(FoldPhis());
  else
    return false;
  return true;
}

} // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() { // NOLINT(readability-identifier-naming)
  return {LLVM_PLUGIN_API_VERSION, "my-passes", "0.1",
          [](llvm::PassBuilder& builder) { builder.registerPipelineParsingCallback(add_pass); }};
}
