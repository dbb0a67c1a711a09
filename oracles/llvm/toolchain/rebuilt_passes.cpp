#include "oracles/llvm/toolchain/rebuilt_passes.h"

#include "support/text.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Scalar/StructurizeCFG.h>
#include <llvm/Transforms/Utils.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>
#include <llvm/Transforms/Utils/UnifyLoopExits.h>

namespace ravel::llvm_ir {
namespace {

constexpr bool rebuilt = RAVEL_REBUILT_PASSES;
constexpr std::string_view prefix = "rebuilt-";

template <class Pass>
void add(llvm::FunctionPassManager& manager) {
  manager.addPass(Pass());
}

struct Row {
  std::string_view name;
  void (*add)(llvm::FunctionPassManager&);
  llvm::Pass* (*legacy)();
};
constexpr Row rows[] = {
    {"structurizecfg", add<llvm::StructurizeCFGPass>, [] { return llvm::createStructurizeCFGPass(false); }},
    {"fix-irreducible", add<llvm::FixIrreduciblePass>,
     []() -> llvm::Pass* { return llvm::createFixIrreduciblePass(); }},
    {"unify-loop-exits", add<llvm::UnifyLoopExitsPass>,
     []() -> llvm::Pass* { return llvm::createUnifyLoopExitsPass(); }},
    // This pass has no legacy form here. Other legacy passes know it by an id, which a second copy would not share.
    {"lower-switch", add<llvm::LowerSwitchPass>, nullptr},
};

const Row* find_row(std::string_view name) {
  const Row* row = std::ranges::find(rows, name, &Row::name);
  return rebuilt && row != std::end(rows) ? row : nullptr;
}

/// Removes the library's options that the rebuilt passes define again, since LLVM aborts if two options have one name.
/// This runs after the library has made its options, and before the rebuilt passes make theirs.
[[gnu::constructor(101)]] void remove_library_options() {
  for (const std::string& name : split(RAVEL_REBUILT_OPTIONS, ' '))
    if (llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name))
      option->removeArgument();
}

} // namespace

std::string with_rebuilt_passes(std::string pipeline) {
  return find_row(pipeline) ? std::string(prefix) + pipeline : std::move(pipeline);
}

void register_rebuilt_passes(llvm::PassBuilder& builder) {
  builder.registerPipelineParsingCallback(
      [](llvm::StringRef name, llvm::FunctionPassManager& manager, llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
        const Row* row = name.consume_front(prefix) ? find_row(name) : nullptr;
        if (row)
          row->add(manager);
        return row != nullptr;
      });
}

llvm::Pass* rebuilt_legacy_pass(std::string_view name) {
  const Row* row = find_row(name);
  return row && row->legacy ? row->legacy() : nullptr;
}

} // namespace ravel::llvm_ir
