// run_passes llvm-cfg|amdgpu FILE...: runs the structurizing passes, or the AMDGPU backend, on each file of LLVM IR.
// With RAVEL_LLVM_SOURCE those have the rebuilt passes, which `opt` and `llc` lack, so this is how
// bench/coverage measures another generator.

#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/llvm/toolchain/module.h"
#include "support/files.h"

namespace ravel::llvm_ir {
namespace {

oracles::OrOutcome<void> compile(std::string_view how, oracles::ArtifactPtr module) {
  if (how == "amdgpu") {
    RAVEL_TRY(generate_code({}, std::move(module), {.target = {"amdgcn-amd-amdhsa", "gfx1030"}}));
    return {};
  }
  for (const char* pass : {"lower-switch", "mergereturn", "fix-irreducible", "unify-loop-exits", "structurizecfg"}) {
    RAVEL_LET(output, Toolchain().run(std::move(module), {pass}));
    module = std::move(output);
  }
  return {};
}

} // namespace
} // namespace ravel::llvm_ir

int main(int count, char** arguments) {
  for (int n = 2; n < count; ++n) {
    const auto text = ravel::read_file(arguments[n]);
    if (!text) {
      fmt::print(stderr, "{}\n", text.error().message);
      return 2;
    }
    if (const auto compiled = ravel::llvm_ir::compile(arguments[1], ravel::llvm_ir::module_artifact(*text)); !compiled)
      fmt::print("{}: {}\n", arguments[n], compiled.error().message);
  }
}
