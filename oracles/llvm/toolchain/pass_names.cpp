#include "oracles/llvm/toolchain/pass_names.h"

#include "oracles/llvm/toolchain/linked.h"
#include "oracles/llvm/toolchain/target_machine.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/InitializePasses.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>

namespace ravel::llvm_ir {
namespace {

/// Each row has the argument by which some release knows a pass, and Ravel's name for that pass. Ravel's name never
/// changes, since stored findings hold it.
constexpr std::pair<std::string_view, std::string_view> renamed[] = {
    {"lowerswitch", "lower-switch"},
    {"flattencfg", "flatten-cfg"},
    {"prolog-epilog", "prologepilog"},
    {"expandmemcmp", "expand-memcmp"},
    {"simple-register-coalescing", "register-coalescer"},
    {"inline-asm-prepare", "callbrprepare"},
    {"expand-large-div-rem", "expand-ir-insts"},
    {"expand-large-fp-convert", "expand-ir-insts"},
    {"expand-fp", "expand-ir-insts"},
    // LLVM 19 gives this pass no argument.
    {"AMDGPU Assembly Printer", "amdgpu-asm-printer"},
    // The machine verifier names the stage that this pass ends.
    {"Instruction Selection", "finalize-isel"},
};

/// The linked library's arguments for the passes of its backends, by their descriptions.
struct Arguments final : llvm::PassRegistrationListener {
  Arguments() {
    initialize_targets();
    llvm::initializeCodeGen(*llvm::PassRegistry::getPassRegistry());
    enumeratePasses();
  }
  void passEnumerate(const llvm::PassInfo* pass) override {
    // Some passes carry another's description: X86's `x86-avoid-sfb` has "Machine code sinking". The right pass is the
    // one whose argument starts with the description's first word.
    llvm::StringRef& argument = by_description[pass->getPassName()];
    if (argument.empty() || pass->getPassArgument().starts_with_insensitive(pass->getPassName().split(' ').first))
      argument = pass->getPassArgument();
  }
  llvm::StringMap<llvm::StringRef> by_description;
};

} // namespace

std::string pass_name(std::string_view reported) {
  std::string name(reported.substr(0, reported.find('<')));
  // An argument has neither capitals nor blanks, so most names need no table.
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    static const Arguments arguments;
    const llvm::StringRef argument = arguments.by_description.lookup(reported);
    name = argument.empty() ? in_process::name_of_class(reported) : argument.str();
  }
  for (const auto& [theirs, ours] : renamed)
    if (name == theirs)
      return std::string(ours);
  return name;
}

std::string_view running_pass(std::string_view errors) {
  // The older pass manager puts the name in single quotes, and the newer in double ones.
  constexpr std::string_view marker = "Running pass ";
  const size_t start = errors.rfind(marker);
  if (start == std::string_view::npos || start + marker.size() == errors.size())
    return {};
  const char quote = errors[start + marker.size()];
  errors.remove_prefix(start + marker.size() + 1);
  return errors.substr(0, errors.find(quote));
}

} // namespace ravel::llvm_ir
