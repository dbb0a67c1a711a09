#include "oracles/llvm/toolchain/target_machine.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace ravel::llvm_ir {

void initialize_targets() {
  [[maybe_unused]] static const bool done = [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
    llvm::InitializeAllDisassemblers();
    return true;
  }();
}

Result<std::unique_ptr<llvm::TargetMachine>> make_target_machine(const Target& target, uint32_t level) {
  initialize_targets();
  llvm::Triple triple(llvm::Triple::normalize(target.triple));
  std::string problem;
  const llvm::Target* found = llvm::TargetRegistry::lookupTarget("", triple, problem);
  if (!found)
    return error("the linked LLVM has no target for {}", target.triple);
#if LLVM_VERSION_MAJOR >= 21
  const llvm::Triple& spelled = triple;
#else
  const std::string& spelled = triple.str();
#endif
  return std::unique_ptr<llvm::TargetMachine>(found->createTargetMachine(
      spelled, target.cpu, target.features, {}, std::nullopt, std::nullopt, static_cast<llvm::CodeGenOptLevel>(level)));
}

} // namespace ravel::llvm_ir

#ifdef RAVEL_SHARED_LLVM
/// Under ASan, the allocators in LLVM's headers poison their slabs, which a library built without it never unpoisons.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "allow_user_poisoning=0"; }
#endif
