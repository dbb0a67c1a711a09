// run_passes FILE...: runs the structurizing passes on each file of LLVM IR. With RAVEL_LLVM_SOURCE those are the
// rebuilt ones, which `opt` cannot run, so this is how scripts/compare-coverage measures other generators.

#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/toolchain.h"
#include "support/files.h"

int main(int count, char** arguments) {
  using namespace ravel;
  for (const char* path : std::span(arguments, count).subspan(1)) {
    const Result<std::string> text = read_file(path);
    if (!text) {
      fmt::print(stderr, "{}\n", text.error().message);
      return 2;
    }
    oracles::OrOutcome<oracles::ArtifactPtr> module = llvm_ir::module_artifact(*text);
    for (const char* pass : {"lower-switch", "mergereturn", "fix-irreducible", "unify-loop-exits", "structurizecfg"})
      if (module)
        module = llvm_ir::Toolchain().run(*std::move(module), {pass});
    if (!module)
      fmt::print("{}: {}\n", path, module.error().message);
  }
}
